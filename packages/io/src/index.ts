import { OpyardError, Tensor, type Workspace } from '@opyard/core';
import { loadConverter, loadZarr, readBytes, withSource } from '#host';
import { about } from './failures.js';
import { badFile, isArchive, type Archive, type StoredArray } from './format.js';
import { formatOf, knownFormat } from './formats/index.js';
import { parseOptions, type ConvertOptions, type LoadOptions, type SaveOptions } from './options.js';
import type { Outline } from './outline.js';
import { sourceOf, type Source } from './source.js';
import { toStored, toTensor } from './tensors.js';
import { writeFiles } from './writing.js';
import { isZarr } from './zarr/names.js';

export { jsonNumber } from './formats/json.js';
export { listValues, type ListingOptions } from './listing.js';
export type { Column, PixelSize } from './outline.js';
export { systemReason, writeFiles } from './writing.js';
export { confineTo, createZarr, openDraft, openZarr, type Confined } from './zarr/entry.js';
export { defaultChunks } from './zarr/grid.js';
export { isZarr };
export type * from './zarr/types.js';
export type { ConvertOptions, LoadOptions, Outline, SaveOptions };

/** The tensors of a .npz or .safetensors file, by name. */
export type Tensors = Record<string, Tensor>;
/** What a file of this name gives. A name that is only known at run time is taken to give a tensor. */
export type Loaded<Name> = Name extends `${string}${'npz' | 'NPZ' | 'safetensors' | 'SAFETENSORS'}` ? Tensors : Tensor;

const nameOf = (path: string | URL) => (typeof path === 'string' ? path : path.pathname);

/** Splits `file.npz:name` or `file.safetensors:name`. */
function splitMember(name: string): [file: string, member?: string] {
  const [, file, member] = /^(npz|safetensors|.*?\.(?:npz|safetensors)):(.+)$/is.exec(name) ?? [];
  return file ? [file, member!] : [name];
}

function decodeArchive(
  rt: Workspace,
  format: Archive,
  source: Source,
  member: string | undefined,
  options: LoadOptions,
) {
  if (source.size === 0) throw badFile('It is empty.');
  // A scope frees what was made if a later part fails.
  return rt.scope((scope) => {
    const arrays = format.readAll(source, member, options);
    const tensors = Array.from(arrays, ([key, array]) => [key, toTensor(scope, array, options.device)] as const);
    return member === undefined ? Object.fromEntries(tensors) : tensors[0]![1];
  });
}

function decode(rt: Workspace, bytes: Uint8Array, name: string, options: LoadOptions) {
  const [file, member] = splitMember(name);
  const format = formatOf(file, 'BAD_FILE');
  if (isArchive(format)) return decodeArchive(rt, format, sourceOf(bytes), member, options);
  if (bytes.length === 0) throw badFile('It is empty.');
  const place = (array: StoredArray) => rt.scope((scope) => toTensor(scope, array, options.device));
  const array = format.read(bytes, options);
  return array instanceof Promise ? array.then(place) : place(array);
}

async function encode(name: string, content: Tensor | Readonly<Tensors>, given: SaveOptions): Promise<Uint8Array> {
  const options = parseOptions(given, 'save');
  const format = formatOf(name, 'BAD_ARGUMENT');
  if (!isArchive(format)) {
    if (!format.write) throw new OpyardError('BAD_ARGUMENT', 'This format is only read. Save it as .tif or .png.');
    return format.write(await toStored(content), options);
  }
  // As numpy.savez names an array that has no name.
  const named = content instanceof Tensor || !content ? { arr_0: content } : content;
  const arrays = Object.entries(named).map(async ([key, tensor]) => [key, await toStored(tensor)] as const);
  return format.writeAll(new Map(await Promise.all(arrays)), options);
}

/**
 * Reads a file by its extension: .npy, .npz, .safetensors, .tif, .stk, .png, .jpg, .csv, .tsv, .txt, .json or .zarr. A .npz or
 * .safetensors file gives a record of tensors, and `file.npz:name` one of them. In a browser the path is a URL.
 */
export function load<Path extends string | URL>(rt: Workspace, path: Path, options: LoadOptions = {}) {
  return about(path, async () => {
    const [name, parsed] = [nameOf(path), parseOptions(options, 'load')];
    if (isZarr(String(path))) {
      const array = await (await loadZarr()).readZarr(String(path), parsed);
      return rt.scope((scope) => toTensor(scope, array, parsed.device));
    }
    const [file, member] = splitMember(name);
    const [location, format] = [typeof path === 'string' ? file : path, knownFormat(file)];
    if (format && isArchive(format) && format.inParts)
      return withSource(location, (source) => decodeArchive(rt, format, source, member, parsed));
    return decode(rt, await readBytes(location), name, parsed);
  }) as Promise<Loaded<Path>>;
}

/**
 * What `load` would give, without loading it: an outline for each array of the file. Of a binary file only the headers
 * are read, so it may be of any size. A table is gone through, and may hold text and missing values.
 */
export function inspect(path: string | URL, options: LoadOptions = {}): Promise<Outline[]> {
  return about(path, async () => {
    const parsed = parseOptions(options, 'load');
    if (isZarr(String(path))) {
      return [(await (await loadZarr()).openWithOutline(String(path), { level: parsed.level })).outline];
    }
    const [file, member] = splitMember(nameOf(path));
    return withSource(typeof path === 'string' ? file : path, (source) => {
      const format = formatOf(file, 'BAD_FILE');
      if (source.size === 0) throw badFile('It is empty.');
      return isArchive(format) ? format.outlineAll(source, member) : [format.outline(source, parsed)];
    });
  });
}

/** Writes a file by its extension. A failure leaves the old file whole. Of two saves to one path, the later wins. */
export function save(path: string | URL, content: Tensor | Readonly<Tensors>, options: SaveOptions = {}) {
  return about(path, async () => {
    if (!isZarr(String(path))) return writeFiles([[path, encode(nameOf(path), content, options)]]);
    const parsed = parseOptions(options, 'save');
    const [array, { writeZarr }] = await Promise.all([toStored(content), loadZarr()]);
    return writeZarr(String(path), array, parsed);
  });
}

/** Copies a file's array into another format. TIFF, .npy and Zarr are streamed, so they may be of any size. Node only. */
export async function convert(from: string, to: string, options: ConvertOptions = {}): Promise<void> {
  return (await loadConverter()).convert(from, to, options);
}

/** As `load`, from a file's bytes. `name` is the file's name, or just its extension. */
export function fromBytes<Name extends string>(
  rt: Workspace,
  bytes: Uint8Array | ArrayBuffer,
  name: Name,
  options: LoadOptions = {},
) {
  return about(name, async () => {
    const parsed = parseOptions(options, 'load');
    if (!(bytes instanceof Uint8Array || bytes instanceof ArrayBuffer)) {
      throw new OpyardError('BAD_ARGUMENT', 'The bytes come as a Uint8Array or an ArrayBuffer.');
    }
    return decode(rt, bytes instanceof ArrayBuffer ? new Uint8Array(bytes) : bytes, name, parsed);
  }) as Promise<Loaded<Name>>;
}

/** The bytes that `save` would write. `name` is a file's name, or just its extension. */
export function toBytes(name: string, content: Tensor | Readonly<Tensors>, options: SaveOptions = {}) {
  return about(name, () => encode(name, content, options)) as Promise<Uint8Array<ArrayBuffer>>;
}
