import { messageOf } from '@opyard/core';
import { badFile } from '../errors.js';
import { partOf, type ModelFiles } from './tensors.js';

async function download(url: URL, what: string): Promise<Uint8Array> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answers ${response.status}.`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw badFile(`${what} cannot be read: ${messageOf(cause)}`);
  }
}

/** In a browser, a path is a URL. Not every server gives parts of a file, so each is fetched whole, once. */
export async function openModel(path: string | URL): Promise<ModelFiles> {
  const url = new URL(new Request(path).url);
  const files = new Map<string, Uint8Array>();
  return {
    bytes: await download(url, 'It'),
    async readExtent(extent) {
      const { location } = extent;
      // Escaped, a name such as '%2e%2e' cannot lead out of the folder.
      const beside = new URL(`./${location.split(/[\\/]/).map(encodeURIComponent).join('/')}`, url);
      if (!files.has(location)) files.set(location, await download(beside, `The external data '${location}'`));
      return partOf(files.get(location)!, extent);
    },
  };
}
