/** Node loads the device and its compiler only once it has an adapter, which a program on the CPU never has. */
export const loadDevice = (): Promise<typeof import('./device.js')> => import('./device.js');
