// The part of the language's maths that is written in the language, once for all devices. An operation `name`
// on a dtype looks for `name_<dtype>`, then for `name_<family>`, where the families are bool, int, float and complex.
// float16 is computed as float32 and rounded. Any function here can call any other, and a user's code sees none.
import type { DType } from '../dtype/table.js';
import { Source } from '../syntax/source.js';
import { familyOf } from '../tree/operations.js';
import { ARITHMETIC } from './arithmetic.js';
import { BITS } from './bits.js';
import { COMPLEX } from './complex.js';
import { COMPLEX_FUNCTIONS } from './complex-functions.js';
import { EXPONENTIAL } from './exponential.js';
import { FLOATS } from './floats.js';
import { LOGARITHMS } from './logarithms.js';
import { ORDER } from './order.js';
import { POWERS } from './powers.js';
import { RANDOM } from './random.js';
import { SPECIAL } from './special.js';
import { TRIGONOMETRY } from './trigonometry.js';

const MODULES = [
  ARITHMETIC,
  BITS,
  COMPLEX,
  COMPLEX_FUNCTIONS,
  EXPONENTIAL,
  FLOATS,
  LOGARITHMS,
  ORDER,
  POWERS,
  RANDOM,
  SPECIAL,
  TRIGONOMETRY,
];

let texts: Map<string, string> | undefined;
const sources = new Map<string, Source>();

function textsByName(): Map<string, string> {
  return (texts ??= new Map(
    MODULES.flatMap((module) => [...module.matchAll(/^function (\w+)\(.*?^}/gms)]).map(([text, id]) => [id!, text]),
  ));
}

/** The source of one function. It is parsed when it is first asked for, so a program pays only for what it uses. */
export function librarySource(name: string): Source | undefined {
  const text = textsByName().get(name);
  if (text && !sources.has(name)) sources.set(name, new Source(text, `the built-in ${name}`));
  return sources.get(name);
}

/** The name of the function that does an operation for a dtype, if there is one. */
export function libraryName(operation: string, dtype: DType): string | undefined {
  return [dtype, familyOf(dtype)].map((suffix) => `${operation}_${suffix}`).find((name) => textsByName().has(name));
}
