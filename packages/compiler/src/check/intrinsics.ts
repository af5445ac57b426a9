// What only the library can call. These let one function serve float32 and float64.
import { POLYNOMIALS, SPLITS, TURN_WORDS } from '../library/coefficients.js';
import { literal } from '../tree/known.js';
import { apply } from './apply.js';
import { select } from './branches.js';
import type { Builtin } from './builtins.js';
import { convert, localOf, operate } from './conversion.js';
import { list, literalOf, numeric, type Numeric, type Value } from './values.js';

const widthOf = (x: Value | undefined) => (numeric(x!).type === 'float64' ? 'float64' : 'float32');
const nameIn = (value: Value | undefined) => (value as { text: string }).text;

/** The intrinsics, by name. */
export const INTRINSICS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    /** `byWidth(x, forFloat32, forFloat64)` */
    byWidth: (_, [x, single, double]) => (widthOf(x) === 'float32' ? single! : double!),

    /** `parts('ln2', x)`: a constant as an array of numbers that add up to it, for the type of x. */
    parts: (_, [name, x]) => list(SPLITS[nameIn(name)]![widthOf(x)]!.map(literal)),

    /** `polynomial('exp', x)`, by Horner's rule. A device may fuse each step, which only makes it more accurate. */
    polynomial(checker, [name, x]) {
      const type = widthOf(x);
      const coefficients = POLYNOMIALS[nameIn(name)]![type]!.map((each): Numeric =>
        convert(checker, literal(each), type),
      );
      return coefficients.reduceRight((sum, each) =>
        operate(checker, type, 'multiplyAdd', ...[sum, numeric(x!), each].map((term) => localOf(checker, term))),
      );
    },

    /** `fusable(x, y)`: a product that a device may fuse with the sum that takes it. */
    fusable(checker, [x, y]) {
      const type = widthOf(x);
      return operate(checker, type, 'fusable', ...[x, y].map((each) => convert(checker, numeric(each!), type).local));
    },

    /** `turnWord(index, count)`: one of the first `count` words of 1 / (2 pi). Each bit of the index halves them. */
    turnWord(checker, [index, count]) {
      const all = TURN_WORDS.slice(0, Number(literalOf(count!)));
      let words = all.map((word): Numeric => convert(checker, literal(word), 'uint32'));
      for (let bit = 1; words.length > 1; bit *= 2) {
        const even = apply(checker, 'equal', apply(checker, 'bitwiseAnd', numeric(index!), literal(bit)), literal(0));
        words = words.flatMap((word, i, each) => (i % 2 ? [] : select(checker, even, word, each[i + 1] ?? word)));
      }
      return words[0]!;
    },
  }),
);
