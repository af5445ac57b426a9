import { createRuntime } from 'opyard';

/** Every test of a Function runs on each of these, and ends its title with `on ${device}`. */
export const DEVICES = ['cpu', 'gpu'];

/** The runtime that a test file shares. Without an adapter it fails to start: no GPU test is ever skipped. */
export const rt = await createRuntime({ devices: DEVICES });
