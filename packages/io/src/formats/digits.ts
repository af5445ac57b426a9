// What the text formats share: a number goes in and out with all its digits.

/** True for an integer, such as an identifier, whose last digits float64 would change. */
export function losesDigits(text: string): boolean {
  if (text.length < 16 || !/^-?\d+$/.test(text)) return false;
  const value = Number(text);
  return !Number.isFinite(value) || (String(value) !== text && BigInt(value) !== BigInt(text));
}

/** What to say of such an integer. */
export const LOSES_DIGITS = 'has more digits than float64 holds. Keep such integers in a .npy file.';

/** Text that reads back as the same number. */
export const spell = (value: number | bigint): string => (Object.is(value, -0) ? '-0' : String(value));
