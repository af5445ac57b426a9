import * as device from './device.js';

/** Not a dynamic import, which a service worker forbids and which some bundlers refuse in any worker. */
export const loadDevice = (): Promise<typeof device> => Promise.resolve(device);
