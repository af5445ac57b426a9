export { fromBytes, inspect, load, save, toBytes } from '@opyard/io';
export type { Column, LoadOptions, Loaded, Outline, PixelSize, SaveOptions, Tensors } from '@opyard/io';
