export { convert, createZarr, fromBytes, inspect, load, openZarr, save, toBytes } from '@opyard/io';
export type { Column, ConvertOptions, LoadOptions, Loaded, Outline, PixelSize, SaveOptions, Tensors } from '@opyard/io';
export type { CreateZarrOptions, OpenZarrOptions, ZarrArray, ZarrDraft } from '@opyard/io';
export { listValues, type ListingOptions } from '@opyard/io';
