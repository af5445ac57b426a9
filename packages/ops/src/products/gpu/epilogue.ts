// A fused recording's epilogue, at the end of a product's shader.
import { rowMajorStrides, type Layout } from '@opyard/core';
import { listed, times, wordUniforms, type EpilogueCode, type Launch } from '@opyard/gpu';
import type { Tiling } from './tiling.js';

/** All that the shader's text depends on. */
export interface Finish {
  readonly wgsl: string;
  /** For each tensor: the axes of the output that it varies along, or `same` if it lies as the output does. */
  readonly axes: readonly (readonly number[] | 'same')[];
  /** The axis of the output that counts the product's rows. */
  readonly down: number;
}

/** A launch that writes `c`. With `finished`, it can be had with an epilogue, whose tensors are `e0`, `e1` and so on. */
export type ProductLaunch = Launch & { readonly finished?: (code: EpilogueCode, output: Layout) => Launch };

/** How the tensors of an epilogue lie beside a row-major output. */
function operandsOf({ tensors, words }: EpilogueCode, { shape }: Layout) {
  const units = rowMajorStrides(shape);
  const moving = [...shape.keys()].filter((axis) => shape[axis]! > 1);
  const uniforms = { ...words };
  for (const axis of moving) [uniforms[`unit${axis}`], uniforms[`length${axis}`]] = [units[axis]!, shape[axis]!];
  const axes = tensors.map(({ layout: { offset, strides, contiguous } }, k) => {
    uniforms[`e${k}_offset`] = offset;
    for (const axis of moving) uniforms[`e${k}_stride${axis}`] = strides[axis]!;
    return contiguous ? 'same' : moving.filter((axis) => strides[axis] !== 0);
  });
  return { axes, uniforms };
}

/** Where tensor `k` has its element for the result at `address`. */
function placeOf(axes: Finish['axes'], k: number, address: string): string {
  const term = (axis: number) =>
    `${address} / uniforms.unit${axis} % uniforms.length${axis} * uniforms.e${k}_stride${axis}`;
  return [`uniforms.e${k}_offset`, ...(axes[k] === 'same' ? [address] : axes[k]!.map(term))].join(' + ');
}

/** For a shader that passes each result through `finish(result, address)` as it stores it. */
export function finishing(launch: Launch): ProductLaunch {
  const wgslWith = (result: string) =>
    `${launch.wgsl}\nfn finish(result: f32, address: u32) -> f32 { return ${result}; }`;
  return {
    ...launch,
    wgsl: wgslWith('result'),
    finished(code, output) {
      const { axes, uniforms } = operandsOf(code, output);
      // The zero keeps a driver from regrouping the epilogue's arithmetic with the sum's.
      const values = [
        'bitcast<f32>(bitcast<u32>(result) ^ uniforms.zero)',
        ...axes.map((_, k) => `e${k}[${placeOf(axes, k, 'address')}]`),
      ];
      return {
        ...launch,
        wgsl: `${wgslWith(`epilogue(${values.join(', ')})`)}\n${code.wgsl}`,
        readOnly: [...launch.readOnly!, ...axes.map((_, k) => `e${k}`)],
        uniforms: Object.freeze({ ...launch.uniforms, ...wordUniforms(uniforms) }),
      };
    },
  };
}

/** The epilogue of a tiled product whose rows are `rowStride` apart, with its uniforms. */
export function finishOf(code: EpilogueCode, output: Layout, rowStride: number) {
  const { axes, uniforms } = operandsOf(code, output);
  const down = rowMajorStrides(output.shape).findIndex((unit, axis) => unit === rowStride && output.shape[axis]! > 1);
  code.tensors.forEach(({ strides }, k) => (uniforms[`e${k}_row`] = strides[down] ?? 0));
  return { finish: { wgsl: code.wgsl, axes, down }, uniforms };
}

/**
 * The statements by which a thread of the tiled product goes over the results that it has just stored, which are still in
 * the cache. Finishing them in registers would repeat the code for each. `columnOf` gives the number of one of its columns.
 */
export function finishResults(
  { axes, down }: Finish,
  { rows, threadRows, threadColumns }: Tiling,
  vector: boolean,
  columnOf: (j: number) => string,
): string {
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
    ${eachOwn((k, j) => `let first${k}_${j} = ${placeOf(axes, k, `address${j}`)};`)}
    for (var i = 0u; i < ${threadRows}u; i++) {
      let row = top + y * 4u + i / 4u * ${(4 * rows) / threadRows}u + i % 4u;
      if (row >= uniforms.m) { break; }
      ${eachStored((j) => `let result${j} = ${place(j)};`)}
      ${eachOwn((k, j) => `let element${k}_${j} = e${k}[first${k}_${j} + row * uniforms.e${k}_row];`)}
      ${eachStored((j) => `let finished${j} = ${vector ? `vec4(${listed(4, (lane) => finished(j + lane))})` : finished(j)};`)}
      ${eachStored((j) => `if (${columnOf(j)} < uniforms.n) { ${place(j)} = finished${j}; }`)}
    }`;
}
