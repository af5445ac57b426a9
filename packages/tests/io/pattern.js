import { readFileSync, readdirSync } from 'node:fs';

/** The files that make-files.py wrote. */
export const FILES = new URL('files/', import.meta.url);
export const NAMES = readdirSync(FILES);
/** Those named what.dtype.shape.extension, which hold `pattern`. */
export const PATTERNS = NAMES.filter((name) => name.split('.').length === 4);
export const bytesOf = (name) => readFileSync(new URL(name, FILES));

/** The flat values of a test array: the same as `pattern` in make-files.py. */
export function pattern(dtype, shape) {
  const length = shape.reduce((a, b) => a * b, dtype.startsWith('complex') ? 2 : 1);
  return Array.from({ length }, (_, i) => {
    const steps = (i * i * 7 + i * 37 + 11) % 251;
    if (dtype === 'bool') return steps % 2;
    if (!dtype.includes('int')) return (steps - 125) / 4;
    return (dtype.startsWith('u') ? steps : steps - 125) * (dtype.endsWith('8') ? 1 : 255);
  });
}

/** A test array, as `contentOf` gives it. */
export const expected = (dtype, shape) => ({ dtype, shape, values: pattern(dtype, shape) });

export async function contentOf(tensor) {
  return { dtype: tensor.dtype, shape: [...tensor.shape], values: Array.from(await tensor.read(), Number) };
}
