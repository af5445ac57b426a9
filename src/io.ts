export { fromBytes, load, save, toBytes } from '@opyard/io';
export type { LoadOptions, Loaded, SaveOptions, Tensors } from '@opyard/io';
