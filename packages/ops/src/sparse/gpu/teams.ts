// A team of neighbouring threads shares one sum, so that their loads are neighbours too.
import { resultType, type BufferArg, type ContextTypes, type KernelContext, type Tensor } from '@opyard/core';
import { fitsBindings, wordUniforms, type DispatchOptions, type GpuTraits } from '@opyard/gpu';

type Context = Pick<KernelContext, 'empty' | 'calc'> & ContextTypes['gpu'];

const GROUP = 128;

/** The most terms that one thread adds in a row. A longer sum is left to the portable kernels, which add in blocks. */
export const MAX_TERMS = 512;

/** The size of a team for sums of about this many terms: a power of two that gives each member two or more. */
export const teamFor = (terms: number): number => Math.min(32, 2 ** Math.floor(Math.log2(Math.max(1, terms / 2))));

/** True if the product of two inputs is float32, or else why that declines the call. */
export const givesFloat32 = ([a, b]: readonly BufferArg[]): true | string =>
  resultType(a!, b!) === 'float32' || 'it needs a float32 result';

/** For `accepts`: true if each input has elements, and is within one binding from the start of its buffer. */
export function bindable(gpu: GpuTraits, inputs: readonly Pick<Tensor, 'layout'>[], results: number): true | string {
  if (results === 0 || inputs.some(({ layout }) => layout.size === 0)) return 'there is nothing to multiply';
  return fitsBindings(gpu, 4 * results, ...inputs.map(({ layout }) => 4 * (layout.offset + layout.size)));
}

/** Runs `write` on `y`, or on a temporary if `y` is a view that ends past the first binding of its buffer. */
export function writeWithin(y: Tensor, { gpu, empty, calc }: Context, write: (y: Tensor) => void): void {
  const target = fitsBindings(gpu, 4 * (y.offset + y.size)) === true ? y : empty(y.shape, y.dtype);
  write(target);
  if (target !== y) calc('Copy', [target], [y]);
}

/** What {@link inTeams} takes. */
export interface TeamWork {
  /** WGSL that adds to `sum` the share of thread `member`, of `uniforms.team`, in result number `task`. */
  readonly share: string;
  readonly team: number;
  /** Of all the teams together. */
  readonly work: number;
  /** Contiguous tensors. The shader finds where `name` starts in `uniforms.nameAt`. */
  readonly inputs: Readonly<Record<string, Tensor>>;
  readonly y: Tensor;
  readonly words: Readonly<Record<string, number>>;
  readonly types?: DispatchOptions['types'];
}

/** The dispatch in which a team computes each element of `y`. */
export function inTeams({ share, team, work, inputs, y, words, types = {} }: TeamWork): DispatchOptions {
  const buffers = { ...inputs, y };
  const offsets = Object.entries(buffers).map(([name, { offset }]) => [`${name}At`, offset] as const);
  const wgsl = /* wgsl */ `
var<workgroup> shares: array<f32, ${GROUP}>;

@compute @workgroup_size(${GROUP})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let member = thread & (uniforms.team - 1);
  let task = group_number(id) * (${GROUP} / uniforms.team) + thread / uniforms.team;
  var sum = 0.0;
  if (task < uniforms.tasks) { ${share}
  }
  shares[thread] = sum;
  workgroupBarrier();
  if (member > 0 || task >= uniforms.tasks) { return; }
  for (var other = 1u; other < uniforms.team; other++) { sum += shares[thread + other]; }
  y[uniforms.yAt + task] = sum;
}`;
  return {
    wgsl,
    buffers,
    types,
    strided: true,
    readOnly: Object.keys(inputs),
    uniforms: wordUniforms({ ...Object.fromEntries(offsets), ...words, team, tasks: y.size }),
    workgroups: { count: Math.ceil((y.size * team) / GROUP), work },
  };
}
