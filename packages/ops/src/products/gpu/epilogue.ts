// A fused recording's epilogue at the end of the tiled product. Each thread goes over the results that it has just
// stored, which are still in the cache. That is one loop, where finishing them in registers would repeat the code for each.
import { rowMajorStrides, type Layout } from '@opyard/core';
import { listed, times, type EpilogueCode } from '@opyard/gpu';
import type { Tiling } from './tiling.js';

/** All that the shader's text depends on. */
export interface Finish {
  readonly wgsl: string;
  /** For each tensor: the axes of the output that it varies along, or `same` if it lies as the output does. */
  readonly axes: readonly (readonly number[] | 'same')[];
  /** The axis of the output that counts the product's rows. */
  readonly down: number;
}

/** The epilogue of a row-major output whose rows are `rowStride` apart, with its uniforms. */
export function finishOf({ wgsl, tensors, words }: EpilogueCode, { shape }: Layout, rowStride: number) {
  const units = rowMajorStrides(shape);
  const moving = [...shape.keys()].filter((axis) => shape[axis]! > 1);
  const down = moving.find((axis) => units[axis] === rowStride)!;
  const uniforms = { ...words };
  for (const axis of moving) [uniforms[`unit${axis}`], uniforms[`length${axis}`]] = [units[axis]!, shape[axis]!];
  const axes = tensors.map(({ layout: { offset, strides, contiguous } }, k) => {
    uniforms[`e${k}_offset`] = offset;
    for (const axis of moving) uniforms[`e${k}_stride${axis}`] = strides[axis]!;
    uniforms[`e${k}_row`] = strides[down]!;
    return contiguous ? 'same' : moving.filter((axis) => strides[axis] !== 0);
  });
  return { finish: { wgsl, axes, down }, uniforms };
}

/** The statements that finish a thread's results. `columnOf` gives the number of one of its columns. */
export function finishResults(
  { axes, down }: Finish,
  { rows, threadRows, threadColumns }: Tiling,
  vector: boolean,
  columnOf: (j: number) => string,
): string {
  const placeOf = (k: number, j: number) => {
    const along = axes[k]!;
    if (along === 'same') return `address${j}`;
    const terms = along.map(
      (axis) => `address${j} / uniforms.unit${axis} % uniforms.length${axis} * uniforms.e${k}_stride${axis}`,
    );
    return terms.join(' + ') || '0u';
  };
  /** What is the same along a row is read, and worked on, only once. */
  const own = (k: number, j: number) => (axes[k] !== 'same' && axes[k]!.every((axis) => axis === down) ? 0 : j);
  const eachOwn = (line: (k: number, j: number) => string) =>
    times(axes.length, (k) => times(threadColumns, (j) => (own(k, j) === j ? line(k, j) : '')));
  const width = vector ? 4 : 1;
  const place = (j: number) => `c[(address${j} + row * uniforms.c_row) / ${width}u]`;
  const finished = (j: number) =>
    `epilogue(${[vector ? `result${j & ~3}[${j & 3}]` : `result${j}`, ...axes.map((_, k) => `element${k}_${own(k, j)}`)].join(', ')})`;
  const eachStored = (line: (j: number) => string) => times(threadColumns / width, (i) => line(i * width));
  return `${eachStored((j) => `let address${j} = c_column(min(${columnOf(j)}, uniforms.n - ${width}u), batch);`)}
    ${times(threadColumns, (j) => (j % width ? `let address${j} = address${j & ~3} + ${j & 3}u;` : ''))}
    ${eachOwn((k, j) => `let first${k}_${j} = uniforms.e${k}_offset + ${placeOf(k, j)};`)}
    for (var i = 0u; i < ${threadRows}u; i++) {
      let row = top + y * 4u + i / 4u * ${(4 * rows) / threadRows}u + i % 4u;
      if (row >= uniforms.m) { break; }
      ${eachStored((j) => `let result${j} = ${place(j)};`)}
      ${eachOwn((k, j) => `let element${k}_${j} = e${k}[first${k}_${j} + row * uniforms.e${k}_row];`)}
      ${eachStored((j) => `let finished${j} = ${vector ? `vec4(${listed(4, (lane) => finished(j + lane))})` : finished(j)};`)}
      ${eachStored((j) => `if (${columnOf(j)} < uniforms.n) { ${place(j)} = finished${j}; }`)}
    }`;
}
