import type { Device, Runtime } from '@opyard/core';

/** How many more allocations there are after `work` than before it, whether tensors or a device's raw memory. */
export function countLeaks(rt: Runtime, work: () => void): number {
  let live = 0;
  const watch = (device: Device) => {
    const own = Object.getOwnPropertyDescriptors(device);
    const [allocate, free] = [device.allocate.bind(device), device.free.bind(device)];
    device.allocate = (bytes) => (live++, allocate(bytes));
    device.free = (memory) => (live--, free(memory));
    return () => {
      for (const key of ['allocate', 'free'] as const) {
        if (own[key]) Object.defineProperty(device, key, own[key]);
        else Reflect.deleteProperty(device, key);
      }
    };
  };
  const restorers = rt.devices.map(({ type }) => watch(rt.device(type)));
  try {
    work();
  } finally {
    for (const restore of restorers) restore();
  }
  return live;
}
