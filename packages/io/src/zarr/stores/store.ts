/** Some bytes of a file. A negative `start` counts from its end, and then the range reaches that end. */
export interface Range {
  readonly start: number;
  readonly length: number;
}

/** What was read of a file: fewer bytes than were asked for, if it ends too soon. */
export interface Part {
  readonly bytes: Uint8Array;
  /** Of the whole file. */
  readonly size: number;
}

/** A file of a store. `version` changes when it is written. */
export interface Entry {
  readonly key: string;
  readonly version: string;
}

/** The files of one array, by keys such as `c/0/1`. */
export interface Store {
  readonly location: string;
  /** The store of a folder in this one. */
  child(path: string): Store;
  /** A file or a range of it, or undefined if there is none. A range goes to `into`, if that is given. */
  get(key: string, range?: Range, into?: Uint8Array): Promise<Part | undefined>;
  /** Every file, at any depth, where the store can tell. */
  entries?(): Promise<Entry[]>;
  /** Where it cannot: the version of one file, or undefined if it does not tell that either. */
  versionOf?(key: string): Promise<string | undefined>;
}

/** A store that can be listed and written. */
export interface WritableStore extends Store {
  entries(): Promise<Entry[]>;
  /** The files and folders at its top. */
  names(): Promise<string[]>;
  /** Writes a file, whole or not at all. `check` runs as late as it can before the file appears, and may stop it. */
  put(key: string, bytes: Uint8Array, check?: () => Promise<void>): Promise<void>;
  /** Deletes some of `names()`, with all that they hold. A store that is left empty goes too. */
  remove(names: readonly string[]): Promise<void>;
}

/** The start of the names that are no part of the array: the mark of a draft, files half written, and scratch. */
export const OWN_PREFIX = '.opyard-';
