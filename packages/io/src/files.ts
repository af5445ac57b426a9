import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { OpyardError, messageOf } from '@opyard/core';
import { draftOf, type Draft } from './drafts.js';
import type { Written } from './format.js';
import { sourceOf, type Source } from './source.js';

/** Why a call to the system failed, in its own words, without the name of a temporary file that the user never gave. */
export function systemReason(cause: unknown): string {
  return getSystemErrorMap().get((cause as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(cause);
}

const tooLarge = () =>
  new OpyardError('LIMIT', 'A file to load, or one array of a .safetensors file, has at most 2 GiB.');

function unreadable(cause: unknown): OpyardError {
  if ((cause as NodeJS.ErrnoException).code === 'ERR_FS_FILE_TOO_LARGE') return tooLarge();
  return new OpyardError('BAD_FILE', `It cannot be read: ${systemReason(cause)}.`, { cause });
}

function reading<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw unreadable(cause);
  }
}

/** All of a file. */
export function readBytes(path: string | URL): Promise<Uint8Array> {
  return readFile(path).catch((cause: unknown) => Promise.reject(unreadable(cause)));
}

function partOf(file: number, start: number, length: number): Uint8Array {
  if (length >= 2 ** 31) throw tooLarge();
  const part = new Uint8Array(length);
  let filled = 0;
  for (let got = 1; got > 0 && filled < length; filled += got) {
    got = reading(() => readSync(file, part, filled, length - filled, start + filled));
  }
  return part.subarray(0, filled);
}

/** Lets `work` read the parts of a file that it needs. */
export async function withSource<Result>(
  path: string | URL,
  work: (source: Source) => Result | Promise<Result>,
): Promise<Result> {
  const file = reading(() => openSync(path, 'r'));
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) return await work(sourceOf(reading(() => readFileSync(file))));
    const { size } = stats;
    return await work({
      size,
      read: (start, length) => partOf(file, start, Math.max(0, Math.min(length, size - start))),
    });
  } finally {
    closeSync(file);
  }
}

/** The latest write of each path, which the next one waits for. */
const latest = new Map<string, Promise<unknown>>();

/** The error for a write that the system refused. */
export const unwritable = (path: string | URL, cause: unknown) =>
  new OpyardError('BAD_FILE', `It cannot be written: ${systemReason(cause)}.`, { call: String(path), cause });

function absolute(path: string | URL): string {
  try {
    return resolve(typeof path === 'string' ? path : fileURLToPath(path));
  } catch (cause) {
    throw unwritable(path, cause);
  }
}

async function replace(files: readonly Written[], paths: readonly string[]): Promise<void> {
  const contents = await Promise.all(files.map(async ([, bytes]) => bytes));
  const drafts: Draft[] = [];
  let at = 0;
  try {
    for (; at < files.length; at++) drafts.push(await draftOf(paths[at]!, contents[at]!));
    for (at = 0; at < files.length; at++) await drafts[at]!.commit();
  } catch (cause) {
    throw unwritable(files[at]![0], cause);
  } finally {
    for (const draft of drafts) draft.discard();
  }
}

/** Replaces files whole. None is touched until all the new content is on the disk. */
export async function writeFiles(files: readonly Written[]): Promise<void> {
  // A content that fails before its turn would otherwise be an unhandled rejection.
  void Promise.allSettled(files.map(async ([, bytes]) => bytes));
  const paths = files.map(([path]) => absolute(path));
  const twice = paths.find((path, i) => paths.indexOf(path) < i);
  if (twice) throw new OpyardError('BAD_ARGUMENT', `${twice} is named twice, so one output would be lost.`);
  const write = Promise.allSettled(paths.flatMap((path) => latest.get(path) ?? [])).then(() => replace(files, paths));
  for (const path of paths) latest.set(path, write);
  try {
    await write;
  } finally {
    for (const path of paths) if (latest.get(path) === write) latest.delete(path);
  }
}
