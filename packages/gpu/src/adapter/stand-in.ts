// Planning a call and writing its shaders needs only a device's limits, so it can be done where there is no adapter.

/** What WebGPU promises of every adapter. */
const DEFAULT_LIMITS = {
  maxBufferSize: 2 ** 28,
  maxStorageBufferBindingSize: 2 ** 27,
  maxUniformBufferBindingSize: 2 ** 16,
  maxStorageBuffersPerShaderStage: 8,
  maxComputeWorkgroupStorageSize: 2 ** 14,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupSizeY: 256,
  maxComputeWorkgroupsPerDimension: 65_535,
};

/** An object with these members. Any other is a method that does nothing, and gives another such object. */
function inert(members: object = {}): object {
  return new Proxy(members, {
    get: (own, key) => (key in own || key === 'then' ? Reflect.get(own, key) : () => inert()),
  });
}

const done = () => Promise.resolve(null);

/** A device with WebGPU's default limits that takes every command and runs none. Its results mean nothing. */
export function standInDevice(): GPUDevice {
  return inert({
    limits: DEFAULT_LIMITS,
    features: new Set(),
    adapterInfo: { description: "no adapter: planned for WebGPU's default limits" },
    lost: new Promise(() => {}),
    queue: inert({ onSubmittedWorkDone: done }),
    popErrorScope: done,
    createBuffer: ({ size }: GPUBufferDescriptor) =>
      inert({ size, mapAsync: done, getMappedRange: (offset = 0, length = size - offset) => new ArrayBuffer(length) }),
  }) as GPUDevice;
}
