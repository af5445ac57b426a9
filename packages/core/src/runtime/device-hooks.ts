// What a device can offer to `rt.record` and `rt.profile`.

/** Commands that a device has kept, with the memory that they use. */
export interface Capture {
  replay(): void;
  dispose(): void;
}

declare module '../device.js' {
  interface Device {
    /** Runs `run`, and keeps the commands that it enqueued. */
    capture?(run: () => void): Capture;
    /** Runs `run`, and gives the time of the work that it enqueued, in ms on the device's clock. */
    timed?(run: () => void): Promise<{ start: number; duration: number } | undefined>;
  }
}
