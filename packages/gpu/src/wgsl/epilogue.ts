// The Map that a fused recording has a kernel apply to its result, as a function for that kernel's own shader.
import { BufferArg, elementwiseOf, writeParameter, type Epilogue, type Tensor } from '@opyard/core';
import { linked } from './library/index.js';
import { functionOf, structOf } from './routine.js';

/** An epilogue of float32 results. */
export interface EpilogueCode {
  /** Defines `epilogue(result, element0, element1, ...) -> f32`, with an element of each of `tensors`. */
  readonly wgsl: string;
  readonly tensors: readonly Tensor[];
  /** The uniforms that it reads. */
  readonly words: Readonly<Record<string, number>>;
}

/** The epilogue of an output, as WGSL. Undefined if its code can fail or print, which takes a launch of its own. */
export function epilogueCode({ config, inputs }: Epilogue, output: BufferArg): EpilogueCode | undefined {
  const args = [output, ...inputs];
  const { code, call } = elementwiseOf(args, config);
  const { routine, parameters, checks, reports } = code.program(call(), {
    gpu: true,
    reports: true,
    fast: config.math === 'fast',
  });
  if (checks.length + reports.length > 0) return undefined;
  const fed = routine.feeds.map(({ index }) => index);
  const read = fed.filter((index) => index > 0);
  const wgsl = `${structOf('Finished', ['float32'])}
    ${functionOf('finished', routine, 'Finished')}
    fn epilogue(${[0, ...read].map((index) => `value${index}: f32`).join(', ')}) -> f32 {
      return bitcast<f32>(finished(${fed.map((index) => `bitcast<u32>(value${index})`).join(', ')}).cell0);
    }`;
  const words: Record<string, number> = { zero: 0 };
  parameters.forEach((parameter, i) => {
    const bits = new Uint32Array(2);
    writeParameter(
      bits,
      0,
      parameter.type,
      parameter.evaluate({ inputs: args, constants: config.constants, identity: undefined }),
    );
    [words[`parameter${i}`], words[`parameter${i}_high`]] = bits as unknown as [number, number];
  });
  return { wgsl: linked(wgsl), tensors: read.map((index) => args[index]!.tensor), words };
}
