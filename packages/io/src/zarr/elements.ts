import { DTYPES, bytesOf, bytesOfArray, encodeArray, isDType, isInexact, kindOf, rangeOf } from '@opyard/core';
import { realOf, type DType } from '@opyard/core';
import { concatenate } from '../bytes.js';
import { badFile, quoted } from '../format.js';

/** The dtype of a name in version 3, such as `uint16`, or of NumPy's code in version 2, such as `<u2`. */
export function dtypeOf(name: string): DType | undefined {
  if (isDType(name)) return name;
  const code = name.replace(/^[<>|]/, '');
  // NumPy's own dtypes start with their kind.
  return DTYPES.find((each) => each.startsWith(kindOf(each)) && `${each[0]}${bytesOf(each)}` === code);
}

function partOf(value: unknown, dtype: DType): Uint8Array | undefined {
  const [text, width] = [String(typeof value === 'boolean' ? Number(value) : value), bytesOf(dtype)];
  const isBits = text.length === 2 + 2 * width && /^0x[\da-f]+$/i.test(text);
  if (isInexact(dtype) && !isBits) {
    const number = typeof value === 'number' ? value : Number(text);
    return Number.isNaN(number) && text !== 'NaN'
      ? undefined
      : bytesOfArray(encodeArray(Float64Array.of(number), dtype));
  }
  if (!isBits && !/^-?\d+$/.test(text)) return undefined;
  const [integer, [least, most]] = [BigInt(text), dtype === 'bool' || isBits ? [0n, 1n] : rangeOf(dtype)];
  if (!isBits && (integer < least || integer > most)) return undefined;
  return bytesOfArray(BigUint64Array.of(integer)).subarray(0, width);
}

/** The bytes of a fill value, as the metadata spells it. */
export function fillOf(value: unknown, dtype: DType): Uint8Array {
  if (value === null || value === undefined) return new Uint8Array(bytesOf(dtype));
  const given = kindOf(dtype) !== 'complex' ? [value] : Array.isArray(value) ? (value as unknown[]) : [value, 0];
  const bytes = concatenate(given.flatMap((part) => partOf(part, realOf(dtype)) ?? []));
  if (bytes.length === bytesOf(dtype)) return bytes;
  throw badFile(`Its fill value, ${quoted(JSON.stringify(value))}, is no ${dtype}.`);
}

/** Zero, as the metadata spells it. */
export const zeroOf = (dtype: DType) => (dtype === 'bool' ? false : kindOf(dtype) === 'complex' ? [0, 0] : 0);
