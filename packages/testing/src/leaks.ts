import type { Device, Runtime } from '@opyard/core';

/** Runs `work`, and tells of each allocation on some devices before it is made, and of each that is freed. */
function watch(
  devices: readonly Device[],
  work: () => void,
  allocating: (bytes: number) => void,
  freeing?: () => void,
) {
  const restorers = devices.map((device) => {
    const own = Object.getOwnPropertyDescriptors(device);
    const [allocate, free] = [device.allocate.bind(device), device.free.bind(device)];
    device.allocate = (bytes) => (allocating(bytes), allocate(bytes));
    device.free = (memory) => (freeing?.(), free(memory));
    return () => {
      for (const key of ['allocate', 'free'] as const) {
        if (own[key]) Object.defineProperty(device, key, own[key]);
        else Reflect.deleteProperty(device, key);
      }
    };
  });
  try {
    work();
  } finally {
    for (const restore of restorers) restore();
  }
}

/** How many more allocations there are after `work` than before it, whether tensors or a device's raw memory. */
export function countLeaks(rt: Runtime, work: () => void): number {
  let live = 0;
  const devices = rt.devices.map(({ type }) => rt.device(type));
  watch(
    devices,
    work,
    () => live++,
    () => live--,
  );
  return live;
}

/** The most bytes that the CPU tensors of `work` hold at once. */
export function peakBytes(rt: Runtime, work: () => void): number {
  const before = rt.memory().cpu.bytes;
  let peak = 0;
  watch([rt.device('cpu')], work, (bytes) => (peak = Math.max(peak, rt.memory().cpu.bytes + bytes - before)));
  return peak;
}
