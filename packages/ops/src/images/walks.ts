// A filter's code is written once. It runs for each pixel, or where a device has Tiles, for each stretch of a row.
import type { DType, KernelContext, Offer, Tensor, TensorSpec } from '@opyard/core';
import { needs } from '../function-group.js';
import { Generate, Tiles } from '../primitives/functions.js';
import { PIXEL, type Border } from './image.js';

/** A filter of the stack `input1`. */
export interface Stencil {
  /** Kernel code that returns the result. In it, `near(i, j, k)` is what lies that far away: a number or a tile. */
  readonly body: string;
  /** The greatest `k`. */
  readonly reach: number;
  readonly border: Border;
  readonly constants?: object;
}

/** A way to run a stencil over a stack. */
export interface Walk {
  /** For the kernels that use it. */
  readonly name: string;
  readonly accepts: (image: TensorSpec, offer: Offer) => true | string;
  /** Code for a zero of the form that `near` gives. */
  readonly zero: (dtype: DType) => string;
  readonly run: (stencil: Stencil, inputs: Tensor[], y: Tensor, context: Pick<KernelContext, 'calc'>) => void;
}

/** One pixel at a time. */
export const BY_PIXELS: Walk = {
  name: 'portable',
  accepts: () => true,
  zero: (dtype) => `${dtype}(0)`,
  run({ body, border, constants }, inputs, y, { calc }) {
    const kernel = /* js */ `
      const [z, y, x] = input${inputs.length + 1};
      const near = (i, j, k) => pixel(input1, z + i, y + j, x + k);
      ${body}`;
    calc(Generate, inputs, [y], { shape: y.shape, constants, code: { kernel, functions: PIXEL[border] } });
  },
};

const STRETCH = 32;

/** Code for the row that stands for row `i` of an axis. */
const ROWS: Readonly<Record<Border, (i: string, length: string) => string>> = {
  nearest: (i, length) => `min(max(${i}, 0), ${length} - 1)`,
  reflect: (i, length) => `mirrored(${i}, ${length})`,
  constant: (i) => i,
};

/** Away from the ends of a row, a stretch is loaded whole, and the border is looked at once for all of it. */
const BY_STRETCHES: Walk = {
  name: 'tiles',
  accepts: ({ shape }, offer) => (shape.at(-1)! >= 4 * STRETCH ? needs(Tiles, offer) : 'the rows are short'),
  zero: (dtype) => `zeros([B], '${dtype}')`,
  run({ body, reach, border, constants }, inputs, y, { calc }) {
    const ends = /* js */ `
      if (x < reach || x + B + reach > input1.shape[2]) {
        return filtered((i, j, k) => build([B], (n) => pixel(input1, z + i, y + j, x + n + k)));
      }`;
    const corner = `[${ROWS[border]('z + i', 'input1.shape[0]')}, ${ROWS[border]('y + j', 'input1.shape[1]')}, x + k]`;
    const kernel = /* js */ `
      const [z, y, x] = input${inputs.length + 1};
      const filtered = (near) => { ${body} };
      ${reach > 0 && border !== 'constant' ? ends : ''}
      return filtered((i, j, k) => input1.tile(${corner}, [B]));`;
    calc(Tiles, inputs, [y], {
      shape: y.shape,
      tile: [1, 1, STRETCH],
      sizes: { B: STRETCH },
      constants: { ...constants, reach },
      code: { kernel, functions: PIXEL[border] },
    });
  },
};

/** The later walk is tried first. */
export const WALKS = [BY_PIXELS, BY_STRETCHES];
