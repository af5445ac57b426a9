// Paste in place at a corner that is in a tensor, in one launch: each thread reads the corner itself.
import { bytesOf, kernel, type BufferArg, type DType } from '@opyard/core';
import { indented, perThread, threadLaunch, times, type Launch } from '@opyard/gpu';
import { IN_PLACE } from '../../function-group.js';
import { wordsOf } from '../../layout-words.js';
import { Paste, pasteAnew } from '../../movement/crop.js';
import { OUTSIDE } from '../../movement/moving-corner.js';
import { isBindable, moveOf, typesOf, wordsIn } from './moves.js';
import { indexAt } from './positions.js';

/** For each axis: a division, a load and some tests. */
const AXIS_WORK = 48;

const shaderOf = (rank: number, bytes: number, corner: DType) =>
  perThread(`var rest = thread / ${wordsIn(bytes)};
    var source = uniforms.src0;
    var cell = uniforms.to0;
    ${times(rank, (i) => {
      const axis = rank - 1 - i;
      return `{
        let at = uniforms.corner0 + ${axis} * uniforms.corner1;
        let start = ${indexAt(corner)};
        if (start.y != 0 || start.x > uniforms.room${axis}) { fail(0); return; }
        let index = rest % uniforms.length${axis};
        rest /= uniforms.length${axis};
        source += index * uniforms.src${axis + 1};
        cell += (start.x + index) * uniforms.to${axis + 1};
      }`;
    })}
    ${moveOf(bytes)}`);

function launchOf(patch: BufferArg, corner: BufferArg, y: BufferArg): Launch {
  const [rank, bytes] = [y.shape.length, bytesOf(y.dtype)];
  const words = { ...wordsOf('to', y.layout), ...wordsOf('src', patch.layout), ...wordsOf('corner', corner.layout) };
  patch.shape.forEach((length, axis) => {
    [words[`length${axis}`], words[`room${axis}`]] = [length, y.shape[axis]! - length];
  });
  return {
    wgsl: indented(shaderOf(rank, bytes, corner.dtype)),
    ...threadLaunch(patch.size * wordsIn(bytes), rank * AXIS_WORK, words),
    types: { ...typesOf(bytes), indices: 'u32' },
    strided: true,
    checks: [OUTSIDE],
  };
}

/** The kernel. */
export const paste = kernel(Paste, 'gpu', {
  name: 'stored',
  handles: IN_PLACE,
  accepts([x, patch, corner], _, { gpu }) {
    if (!corner) return 'it is for a corner in a tensor';
    if (patch.dtype !== x.dtype || patch.size === 0 || patch.size === x.size)
      return "it needs a patch of x's dtype, which is a part of it";
    return (
      [x, patch, corner].every(({ layout }) => isBindable(layout, gpu)) || 'it needs tensors of at most one binding'
    );
  },
  plan: ([, patch, corner], [y]) => launchOf(patch, corner!, y),
  calc(inputs, outputs, context) {
    const [[x, updates, indices], [y]] = [inputs, outputs];
    const isInY = (arg: BufferArg) => arg.tensor.sharesStorage(y.tensor);
    if (!isInY(x) || isInY(indices!)) return pasteAnew(inputs, outputs, context);
    context.dispatch({ buffers: { updates, indices: indices!, y }, ...context.plan });
  },
});
