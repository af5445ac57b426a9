import { Layout, OpyardError, checkDType, checkShape, describeValue, rowMajorStrides } from '@opyard/compiler';
import { suggestion } from '@opyard/compiler';
import type { DType, Shape } from '@opyard/compiler';

/** Where and how a new tensor is stored. */
export interface StorageOptions {
  readonly dtype?: DType | undefined;
  /** A device type; 'cpu' unless told. */
  readonly device?: string | undefined;
  /** 'C', the default, is row-major; 'F' is column-major. */
  readonly order?: 'C' | 'F' | undefined;
}

/** The options of `tensor`. */
export interface TensorOptions extends StorageOptions {
  /** The shape of flat data, which is column-major if `order` is 'F'. */
  readonly shape?: Shape | undefined;
}

/** Returns options given by a user, unless they have a key that is not one of `keys`. */
export function checkKeys<Options extends object>(options: Options, keys: readonly string[]): Options {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new OpyardError('BAD_ARGUMENT', `Options are { ${keys.join(', ')} }, not ${describeValue(options)}.`);
  }
  for (const key in options) {
    if (keys.includes(key)) continue;
    const hint = suggestion(key, keys) || ` There are: ${keys.join(', ')}.`;
    throw new OpyardError('BAD_ARGUMENT', `Unknown option ${describeValue(key)}.${hint}`);
  }
  return options;
}

const TENSOR_KEYS = ['shape', 'dtype', 'device', 'order'];

/** Returns the options of a new tensor, or says what is wrong with them. */
export function checkOptions<Options extends StorageOptions>(options: Options): Options {
  const { dtype, order } = checkKeys(options, TENSOR_KEYS);
  if (dtype !== undefined) checkDType(dtype);
  if (order !== undefined && order !== 'C' && order !== 'F') {
    throw new OpyardError('BAD_ARGUMENT', `The order is 'C' or 'F', not ${describeValue(order)}.`);
  }
  return options;
}

/** The layout of a new tensor: float32 and row-major unless told. */
export function layoutOf(given: Shape, { dtype = 'float32', order }: StorageOptions): Layout {
  const shape = checkShape(given);
  return new Layout(dtype, shape, order === 'F' ? rowMajorStrides(shape.toReversed()).reverse() : undefined);
}
