// One step of a transform. Stockham's algorithm runs again inside the workgroup, a stage for each radix: the first
// stage reads the source, the last writes the result, and those between exchange points through workgroup memory.
import { butterfly, product, type Arithmetic, type Complex } from '../butterfly.js';
import type { Tile } from './plan.js';

// WGSL promises sin and cos only to 2^-11. With the angle reduced to an eighth of a circle in whole numbers, these
// polynomials are right to about an ulp, and cheaper than loading a table.
const ROOT = /* wgsl */ `
fn root(k: u32, n: u32, quarter: f32) -> vec2f {
  let quarters = u32(f32(k) * quarter * ${8 / Math.PI} + 0.5);
  let t = f32(bitcast<i32>(4u * k - quarters * n)) * quarter;
  let u = t * t;
  let sine = fma(t * u, fma(u, fma(u, fma(u, ${1 / 362880}, ${-1 / 5040}), ${1 / 120}), ${-1 / 6}), t);
  let cosine = fma(u, fma(u, fma(u, fma(u, fma(u, ${-1 / 3628800}, ${1 / 40320}), ${-1 / 720}), ${1 / 24}), -0.5), 1.0);
  let turned = select(vec2f(cosine, -sine), vec2f(-sine, -cosine), (quarters & 1u) == 1u);
  return select(turned, -turned, (quarters & 2u) == 2u);
}`;

/** Writes straight-line code, naming each value once. */
class Writer implements Arithmetic<string> {
  readonly lines: string[] = [];

  let(value: string): string {
    this.lines.push(`let v${this.lines.length} = ${value};`);
    return `v${this.lines.length - 1}`;
  }
  complex(value: string): Complex<string> {
    const name = this.let(value);
    return [`${name}.x`, `${name}.y`];
  }
  constant = (value: number) => `f32(${value})`;
  add = (a: string, b: string) => this.let(`${a} + ${b}`);
  sub = (a: string, b: string) => this.let(`${a} - ${b}`);
  mul = (a: string, b: string) => this.let(`${a} * ${b}`);
}

/** The powers of root `k`, from the first to the one before `radix`. None is more than one product from a direct one. */
function powersOf(code: Writer, k: string, order: number, radix: number): Complex<string>[] {
  const powers: Complex<string>[] = [];
  for (let m = 1; m < radix; m++) {
    powers[m] =
      m < 4 || m % 4 === 0
        ? code.complex(`root(${m}u * ${k}, ${order}u, ${Math.PI / 2 / order})`)
        : product(code, powers[m - (m % 4)]!, powers[m % 4]!);
  }
  return powers;
}

/** Where a line starts in a tensor whose lines are `columns` apart. */
const startOf = (line: string, length: number, columns: string | undefined) =>
  columns ? `${line} + ${line} / ${columns} * ${length - 1}u * ${columns}` : `${line} * ${length}u`;

/** A point's place in workgroup memory. A stage writes points 16 apart, which the XOR spreads over the banks. */
function slotOf({ pitch, step }: Tile, line: string, point: string): string {
  return `tile[${line} * ${pitch}u + ${step.length % 16 === 0 ? `spread(${point})` : point}]`;
}

function stage(code: Writer, tile: Tile, index: number, real: boolean): void {
  const { step, radices, lines, threads } = tile;
  const radix = radices[index]!;
  const [first, last] = [index === 0, index === radices.length - 1];
  const done = radices.slice(0, index).reduce((a, b) => a * b, 1);
  const butterflies = step.length / radix;
  // Adjacent threads take whichever is adjacent in the tensor that this stage touches.
  const along = first ? tile.readsAlong : !last || tile.writesAlong;
  const stores: string[] = [];

  for (let from = 0; from < lines * butterflies; from += threads) {
    // A thread past the end repeats the last work, so that all reach each barrier, and then stores nothing.
    const task = code.let(`min(thread + ${from}u, ${lines * butterflies - 1}u)`);
    const row = code.let(along ? `${task} / ${butterflies}u` : `${task} % ${lines}u`);
    const j = code.let(along ? `${task} % ${butterflies}u` : `${task} / ${lines}u`);
    const line = code.let(`min(firstLine + ${row}, uniforms.lines - 1u)`);
    const pointsIn = Array.from({ length: radix }, (_, m) => `(${j} + ${m * butterflies}u)`);
    const k = code.let(`${j} % ${done}u`);
    const powers = first ? [] : powersOf(code, k, done * radix, radix);
    const points = first
      ? loadSource(code, tile, line, pointsIn, real)
      : pointsIn.map((point, m) => {
          const value = code.complex(slotOf(tile, row, point));
          return m === 0 ? value : product(code, value, powers[m]!);
        });

    const base = code.let(`(${j} - ${k}) * ${radix}u + ${k}`);
    const start = last && code.let(startOf(line, step.length, tile.writesAlong ? undefined : 'span'));
    const written = butterfly(code, points).map(([re, im], m) => {
      const point = `(${base} + ${m * done}u)`;
      if (!last) return `${slotOf(tile, row, point)} = vec2f(${re}, ${im});`;
      return `y[${start} + ${point}${tile.writesAlong ? '' : ' * span'}] = vec2f(${re}, ${im}) * scale;`;
    });
    const wanted = [
      ...(from + threads > lines * butterflies ? [`thread < ${lines * butterflies - from}u`] : []),
      ...(last ? [`firstLine + ${row} < uniforms.lines`] : []),
    ];
    stores.push(...(wanted.length ? [`if (${wanted.join(' && ')}) {`, ...written, '}'] : written));
  }
  if (!first && !last) code.lines.push('workgroupBarrier();');
  code.lines.push(...stores, ...(last ? [] : ['workgroupBarrier();']));
}

function loadSource(code: Writer, { step, readsAlong }: Tile, line: string, points: readonly string[], real: boolean) {
  const start = code.let(startOf(line, step.length, readsAlong ? undefined : 'uniforms.columns'));
  const k = step.done > 1 && code.let(`${line} / uniforms.inner % uniforms.done`);
  return points.map((point) => {
    const element = `x[${start} + ${point}${readsAlong ? '' : ' * uniforms.columns'}]`;
    const value = code.complex(real ? `vec2f(${element}, 0.0)` : `${element} * vec2f(1.0, uniforms.sign)`);
    const order = `uniforms.done * ${step.length}u`;
    return k ? product(code, value, code.complex(`root(${k} * ${point}, ${order}, uniforms.quarter)`)) : value;
  });
}

/** The shader of a step. With `real`, its source has no imaginary parts. */
export function shaderOf(tile: Tile, real: boolean): string {
  const { step, radices, lines, threads, pitch } = tile;
  const code = new Writer();
  radices.forEach((_, index) => stage(code, tile, index, real));
  return /* wgsl */ `${ROOT}
fn spread(point: u32) -> u32 { return point ^ ((point >> 4u) & 15u); }
var<workgroup> tile: array<vec2f, ${radices.length > 1 ? (lines - 1) * pitch + step.length : 1}>;

@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let firstLine = group_number(group) * ${lines}u;
  let span = uniforms.done * uniforms.inner;
  let scale = vec2f(uniforms.real, uniforms.imaginary);
  ${code.lines.join('\n  ')}
}`;
}
