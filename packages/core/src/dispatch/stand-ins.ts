import { bytesOf, type Layout } from '@opyard/compiler';
import { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import type { Handles } from '../contract/kernel.js';
import { Copy } from '../primitives/copy.js';
import { Tensor } from '../tensor/tensor.js';
import type { Scope } from './scope.js';
import { keyOf } from './signature-cache.js';

/** Which arguments a kernel cannot take as they are, so that temporaries stand in for them. */
export interface StandIns {
  readonly inputs: readonly boolean[];
  readonly outputs: readonly boolean[];
  readonly layouts: readonly Layout[];
}

/** Decides what needs a temporary; undefined if nothing does. Without `outputs`, they are fresh and need none. */
export function planStandIns(
  handles: Handles,
  alignment: number,
  inputs: BufferArgs,
  outputs: BufferArgs | undefined,
  layouts: readonly Layout[],
): StandIns | undefined {
  const awkward = ({ layout }: BufferArg) =>
    !handles.strided && !(layout.contiguous && (layout.offset * bytesOf(layout.dtype)) % alignment === 0);
  const shares = (a: BufferArg | null, b: BufferArg) => a?.value instanceof Tensor && a.value.sharesStorage(b.tensor);
  const forInputs = inputs.args.map((input) => input !== null && !input.sparse && awkward(input));
  const collides = (output: BufferArg) =>
    handles.overlap !== true &&
    inputs.args.some(
      (input, i) => !forInputs[i] && shares(input, output) && !(handles.overlap && keyOf(input!) === output.layout.key),
    );
  const forOutputs = layouts.map((layout, i) => {
    if (!outputs) return false;
    const output = outputs.args[i];
    if (!output || output.shape.length !== layout.shape.length || awkward(output) || collides(output)) return true;
    // A kernel that writes whole words must not reach the bytes after a packed output.
    if (!handles.strided && layout.bytes % Math.min(4, alignment) !== 0) return true;
    return (output.mode === 'add' && !handles.add) || outputs.args.slice(0, i).some((other) => shares(other, output));
  });
  const needed = forInputs.includes(true) || forOutputs.includes(true) || (outputs?.size ?? 0) > layouts.length;
  return needed ? { inputs: forInputs, outputs: forOutputs, layouts } : undefined;
}

/** Runs `calc` on stand-ins made in `scope`, then moves their results to the real outputs. */
export function runOnStandIns(
  standIns: StandIns,
  scope: Scope,
  inputs: BufferArgs,
  outputs: BufferArgs,
  calc: (inputs: BufferArgs, outputs: BufferArgs) => void,
): void {
  const results = BufferArgs.from(
    standIns.layouts.map(({ shape, dtype }, i) =>
      standIns.outputs[i] ? scope.zeros(shape, { dtype }) : outputs.at(i),
    ),
  );
  calc(BufferArgs.from(inputs.args.map((arg, i) => (standIns.inputs[i] ? scope.call(Copy, [arg!])[0] : arg))), results);
  standIns.layouts.forEach(({ shape }, i) => {
    const output = outputs.args[i];
    if (!output || !standIns.outputs[i]) return;
    scope.calc(Copy, [results.at(i)], [new BufferArg(output.tensor.reshape(shape), output.mode)]);
  });
}
