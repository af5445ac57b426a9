/** A file whose parts are read as they are needed, so that its headers cost little however large it is. */
export interface Source {
  readonly size: number;
  /** The bytes from `start`: `length` of them, or fewer at the end of the file. */
  read(start: number, length: number): Uint8Array;
}

/** A file that is in memory already. */
export const sourceOf = (bytes: Uint8Array): Source => ({
  size: bytes.length,
  read: (start, length) => bytes.subarray(start, start + length),
});
