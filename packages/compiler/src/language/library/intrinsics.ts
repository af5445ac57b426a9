// What only the library can call. These let one function serve float32 and float64.
import type { Builtin } from '../builtins.js';
import { computed, list, literal, numeric, type Computed, type Known, type Value } from '../values.js';
import { constant } from '../builder.js';
import { POLYNOMIALS, SPLITS, TURN_WORDS } from './coefficients.js';

const widthOf = (x: Value | undefined) => (numeric(x!).type === 'float64' ? 'float64' : 'float32');
const nameIn = (value: Value | undefined) => (value as { text: string }).text;

/** The intrinsics, by name. */
export const INTRINSICS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    /** `byWidth(x, forFloat32, forFloat64)` */
    byWidth: (_, [x, single, double]) => (widthOf(x) === 'float32' ? single! : double!),

    /** `parts('ln2', x)`: a constant as an array of numbers that add up to it, for the type of x. */
    parts: (_, [name, x]) => list(SPLITS[nameIn(name)]![widthOf(x)].map(literal)),

    /** `polynomial('exp', x)`, by Horner's rule. */
    polynomial({ builder: b }, [name, x]) {
      const type = widthOf(x);
      const term = (x as Computed).parts[0]!;
      const coefficients = POLYNOMIALS[nameIn(name)]![type].map((each) => constant(type, each));
      return computed(
        type,
        coefficients.reduceRight((sum, coefficient) => b.op('add', b.op('mul', sum, term), coefficient)),
      );
    },

    /** `turnWord(index, count)`: one of the first `count` words of 1 / (2 pi). Each bit of the index halves them. */
    turnWord({ builder: b }, [index, count]) {
      const position = (index as Computed).parts[0]!;
      let words = TURN_WORDS.slice(0, Number((count as Known).literal)).map((word) => constant('uint32', word));
      for (let bit = 1; words.length > 1; bit *= 2) {
        const even = b.compare('eq', b.op('and', position, bit), 0);
        words = words.flatMap((word, i, all) => (i % 2 ? [] : b.select(even, word, all[i + 1] ?? word)));
      }
      return computed('uint32', words[0]!);
    },
  }),
);
