// A product at a sparse pattern, where rows are whole vectors of four: a team takes each entry's dot product.
import { kernel } from '@opyard/core';
import { BYTE_WORK } from '@opyard/gpu';
import { SampledMatMul } from '../functions.js';
import { asRowDots } from '../sampled.js';
import { MAX_TERMS, bindable, givesFloat32, inTeams, teamFor, writeWithin } from './teams.js';

const SHARE = /* wgsl */ `
    var line = 0u;
    for (var past = uniforms.lines; past - line > 1;) {
      let middle = (line + past) / 2;
      if (u32(indptr[uniforms.indptrAt + middle]) <= task) { line = middle; } else { past = middle; }
    }
    let a = uniforms.ownAt / 4 + line * uniforms.vectors;
    let b = uniforms.acrossAt / 4 + u32(indices[uniforms.indicesAt + task]) * uniforms.vectors;
    for (var k = member; k < uniforms.vectors; k += uniforms.team) { sum += dot(own[a + k], across[b + k]); }`;

/** Each member searches for the entry's line itself, so a team is smaller than its loads would like. */
const teamOf = (vectors: number) => teamFor(vectors / 2);

/** SampledMatMul in float32. */
export const sampledMatMul = kernel(SampledMatMul, 'gpu', {
  name: 'wgsl-sparse',
  handles: { sparse: true, wholeOutput: true },
  accepts([a, b, pattern], { transposeA }, { gpu }) {
    if (givesFloat32([a, b]) !== true) return givesFloat32([a, b]);
    const vectors = a.shape[transposeA ? 0 : 1]! / 4;
    if (!Number.isInteger(vectors)) return 'it sums multiples of four terms';
    if (vectors > teamOf(vectors) * MAX_TERMS) return 'its sums would be too long';
    const { indices, nnz } = pattern.sparse!;
    return bindable(gpu, [a, b, indices], nnz);
  },
  calc(args, outputs, context) {
    const inputs = { ...asRowDots(args, 'float32', context) };
    const [lines, depth] = inputs.own.shape as [number, number];
    const vectors = depth / 4;
    const team = teamOf(vectors);
    const types = { own: 'vec4f', across: 'vec4f' };
    const work = outputs.at(0).size * BYTE_WORK * (8 * depth + 4 * team * Math.log2(lines + 1));
    writeWithin(outputs.at(0).tensor, context, (y) =>
      context.dispatch(inTeams({ share: SHARE, team, work, inputs, y, types, words: { lines, vectors } })),
    );
  },
});
