/** What `rt.devices` says of one device. */
export interface DeviceInfo {
  readonly type: string;
  readonly name: string;
  /** For a GPU: true when the adapter runs on the host's processor. */
  readonly software?: boolean;
  readonly [detail: string]: unknown;
}

/** The part of a device that holds tensors. `Memory` is its own handle to one allocation. */
export interface DeviceMemory<Memory = unknown> {
  readonly info: DeviceInfo;
  /** A kernel that does not handle strides gets tensors that start at a multiple of this many bytes. */
  readonly alignment: number;

  /** Throws if the application may not have a tensor of this size. Kernels' temporaries are not asked about. */
  admit?(bytes: number): void;
  /** Memory with any content. */
  allocate(bytes: number): Memory;
  /** Work that is in flight may still use the memory. */
  free(memory: Memory): void;
  clear(memory: Memory): void;
  /** Offset and length are multiples of 4, unless the write ends where the allocation does or `alignment` is 1. */
  write(memory: Memory, byteOffset: number, bytes: Uint8Array): void;
  writeAsync?(memory: Memory, byteOffset: number, bytes: Uint8Array): Promise<void>;
  /** Gives the bytes as of this call, whatever is written or freed afterwards. */
  read(memory: Memory, byteOffset: number, into: Uint8Array): Promise<void>;
  /** The bytes themselves, on a device whose memory the host can address. */
  bytes?(memory: Memory): Uint8Array;
}
