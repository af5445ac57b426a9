// A Vectorize's signature, as NumPy writes that of a generalised ufunc, and the lengths that a call gives its names.
import {
  BoundedCache,
  MAX_TILE_RANK,
  OpyardError,
  broadcastShapes,
  formatSpec,
  type Shape,
  type TensorSpec,
} from '@opyard/compiler';

/** The last axes of one argument: names and numbers. */
export type Axes = readonly (string | number)[];

/** The axes of each input and each output. */
export type Signature = Readonly<Record<'inputs' | 'outputs', readonly Axes[]>>;

const AXIS = String.raw`(?:\d+|[\p{ID_Start}_$][\p{ID_Continue}$]*)`;
const PART = String.raw`\((?:${AXIS}(?:,${AXIS})*,?)?\)`;
const parsed = new BoundedCache<string, Signature>(256);

function parse(text: string): Signature {
  const packed = text.replaceAll(/\s*([(),]|->)\s*/g, '$1');
  if (!new RegExp(`^(?:${PART}(?:,${PART})*)?->${PART}(?:,${PART})*$`, 'u').test(packed))
    throw new OpyardError(
      'BAD_CONFIG',
      `A signature is like '(m,n),(n),()->(m)', with a part for each input and each output, not '${text}'.`,
    );
  const axesOf = ([part]: string[]): Axes =>
    (part!.match(/[^(),]+/g) ?? []).map((axis) => (/^\d/.test(axis) ? Number(axis) : axis));
  const [inputs, outputs] = packed.split('->').map((side) => Array.from(side.matchAll(/\(.*?\)/g), axesOf)) as [
    Axes[],
    Axes[],
  ];
  if ([...inputs, ...outputs].some(({ length }) => length > MAX_TILE_RANK))
    throw new OpyardError(
      'BAD_CONFIG',
      `A part of a signature has at most ${MAX_TILE_RANK} axes, unlike one of '${text}'.`,
    );
  return { inputs, outputs };
}

/** A signature, from its text. */
export const signatureOf = (text: string): Signature => parsed.get(text, () => parse(text));

/** The length of each name of a signature, the shape that the axes before them broadcast to, and the outputs' shapes. */
export function matched(
  signature: Signature,
  inputs: readonly TensorSpec[],
  sizes: Readonly<Record<string, number>>,
): { lengths: Record<string, number>; batch: Shape; shapes: Shape[] } {
  if (signature.inputs.length !== inputs.length)
    throw new OpyardError(
      'BAD_CONFIG',
      `The signature has ${signature.inputs.length} inputs, but the call has ${inputs.length}.`,
    );
  const found = new Map(Object.entries(sizes).map(([name, length]) => [name, { length, source: "'sizes'" }]));
  const batches = inputs.map((input, i) => {
    const axes = signature.inputs[i]!;
    const first = input.shape.length - axes.length;
    const mismatch = (reason: string) =>
      new OpyardError(
        'SHAPE_MISMATCH',
        `Input ${i} is ${formatSpec(input)}, but must end in (${axes.join()})${reason}.`,
      );
    if (first < 0) throw mismatch('');
    axes.forEach((axis, k) => {
      const length = input.shape[first + k]!;
      if (typeof axis === 'string' && !found.has(axis)) found.set(axis, { length, source: `input ${i}` });
      const known = typeof axis === 'string' ? found.get(axis)! : { length: axis, source: undefined };
      if (length !== known.length)
        throw mismatch(known.source ? `, where ${known.source} makes ${axis} ${known.length}` : '');
    });
    return input.shape.slice(0, first);
  });
  const batch = broadcastShapes(...batches);
  const lengthOf = (axis: string | number) => {
    if (typeof axis === 'number' || found.has(axis)) return found.get(axis as string)?.length ?? (axis as number);
    throw new OpyardError('BAD_CONFIG', `No input gives the length '${axis}' of the signature. Give it in 'sizes'.`);
  };
  const lengths = Object.fromEntries(Array.from(found, ([name, { length }]) => [name, length]));
  return { lengths, batch, shapes: signature.outputs.map((axes) => [...batch, ...axes.map(lengthOf)]) };
}
