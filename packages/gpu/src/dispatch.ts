import {
  BoundedCache,
  BufferArg,
  OpyardError,
  Tensor,
  bytesOf,
  extentOf,
  formatSpec,
  type BufferArgs,
  type DType,
} from '@opyard/core';
import type { Window } from './commands/command.js';
import type { GpuDevice } from './device.js';
import type { GpuMemory } from './memory/buffer.js';

/** One field of `uniforms`. */
export type Uniform = { readonly u32: number } | { readonly i32: number } | { readonly f32: number };

/** What `dispatch` takes. */
export interface DispatchOptions {
  /** A module with one `@compute` function. It declares no bindings. */
  readonly wgsl: string;
  /** Each is an array of f32 or i32 for those dtypes, and of u32 for the rest. The call's inputs are read-only. */
  readonly buffers: Readonly<Record<string, Tensor | { readonly tensor: Tensor }>>;
  /** The fields of `uniforms`. A new value never recompiles. A frozen object is read only once. */
  readonly uniforms?: Readonly<Record<string, Uniform>>;
  readonly workgroups: readonly number[];
  /** Another element type for some buffers, such as `vec4f` or `atomic<u32>`. The last element may be padding. */
  readonly types?: Readonly<Record<string, string>>;
  /** Further buffers that the shader only reads. */
  readonly readOnly?: readonly string[];
  /** Buffers whose every element the shader writes, and reads none first. A new one is then spared its zeroing. */
  readonly overwrites?: readonly string[];
  /** Binds each buffer from the start of its storage, for a kernel that applies `offset` and `strides` itself. */
  readonly strided?: boolean;
  /** With these, the shader's `fail(n)` reports message n as OUT_OF_RANGE when a dependent result is read. */
  readonly checks?: readonly string[];
}

const ELEMENTS: Partial<Record<DType, string>> = { float32: 'f32', int32: 'i32' };
const ELEMENT = /^(?:[fiu]32|f16|atomic<[iu]32>|vec([24])(?:[fiuh]|<(?:[fiu]32|f16)>))$/;
const NAME = /^[A-Za-z]\w*$/;

/** A string remembers its hash, so a kernel that keeps its text never pays for that text's length again. */
const textIds = new BoundedCache<string, number>(2048);
let nextTextId = 0;
const idOf = (text: string) => textIds.get(text, () => nextTextId++);
/** Equal words are one array, which is uploaded once. */
const knownWords = new BoundedCache<string, Uint32Array>(2048);

const bits = new DataView(new ArrayBuffer(4));
const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', `dispatch: ${reason}`);

function wordOf(name: string, uniform: Uniform): [field: string, word: number] {
  const [type, value] = Object.entries(uniform ?? {})[0] ?? [];
  if (typeof value !== 'number' || (type !== 'f32' && type !== 'u32' && type !== 'i32')) {
    throw refuse(`the uniform '${name}' must be { u32: n }, { i32: n } or { f32: x }.`);
  }
  if (type === 'f32') bits.setFloat32(0, value);
  else if (value === (type === 'u32' ? value >>> 0 : value | 0)) bits.setInt32(0, value);
  else throw new OpyardError('OUT_OF_RANGE', `dispatch: the uniform '${name}' is ${value}, which is no ${type}.`);
  return [`${name}: ${type}`, bits.getUint32(0)];
}

interface Packed {
  readonly fields: readonly string[];
  readonly key: string;
  readonly words: Uint32Array;
}

const packedOnce = new WeakMap<object, Packed>();

function pack(uniforms: Readonly<Record<string, Uniform>>): Packed {
  const known = packedOnce.get(uniforms);
  if (known) return known;
  const pairs = Object.entries(uniforms).map(([name, uniform]) => wordOf(name, uniform));
  const [fields, words] = [pairs.map(([field]) => field), pairs.map(([, word]) => word)];
  const packed = {
    fields,
    key: String(idOf(fields.join())),
    words: knownWords.get(words.join(), () => Uint32Array.from(words)),
  };
  if (Object.isFrozen(uniforms)) packedOnce.set(uniforms, packed);
  return packed;
}

function windowOf(device: GpuDevice, name: string, tensor: Tensor, element: string, strided: boolean): Window {
  const lanes = ELEMENT.exec(element);
  if (!lanes) throw refuse(`'${element}' is not a scalar, vec2, vec4 or atomic type.`);
  const unit = bytesOf(tensor.dtype);
  const offset = strided ? 0 : tensor.offset * unit;
  if (!strided && (!tensor.layout.contiguous || offset % device.alignment !== 0)) {
    throw refuse(`'${name}' is a strided or unaligned view. Copy it, or pass strided: true and index it yourself.`);
  }
  const grain = 4 * Number(lanes[1] ?? 1);
  const end = (tensor.size > 0 ? extentOf(tensor.offset, tensor.shape, tensor.strides)[1] + 1 : 1) * unit;
  const size = Math.min(grain * Math.ceil((end - offset) / grain), (tensor.memory as GpuMemory).size - offset);
  if (size < end - offset || size % grain !== 0)
    throw refuse(`the borrowed buffer '${name}' ends within a ${element}.`);
  const limit = device.limits.maxStorageBufferBindingSize;
  if (size > limit)
    throw new OpyardError('LIMIT', `${formatSpec(tensor)} is past maxStorageBufferBindingSize, ${limit}.`);
  return { offset, size };
}

function gridFrom(device: GpuDevice, workgroups: readonly number[]): [number, number, number] {
  if (!Array.isArray(workgroups) || workgroups.length > 3 || !workgroups.every((n) => Number.isInteger(n) && n >= 0)) {
    throw refuse("'workgroups' must be one to three whole numbers.");
  }
  const limit = device.limits.maxComputeWorkgroupsPerDimension;
  if (workgroups.some((count) => count > limit)) {
    throw new OpyardError(
      'LIMIT',
      `[${workgroups.join()}] workgroups are past maxComputeWorkgroupsPerDimension, ${limit}.`,
    );
  }
  const [x = 1, y = 1, z = 1] = workgroups;
  return [x, y, z];
}

/** Enqueues hand-written WGSL for a kernel that was given `inputs`. */
export function dispatch(device: GpuDevice, inputs: BufferArgs, options: DispatchOptions): void {
  const { wgsl, buffers, uniforms = {}, types, readOnly, strided = false, checks } = options;
  if (typeof wgsl !== 'string' || !buffers) throw refuse('it needs { wgsl, buffers, workgroups }.');
  const grid = gridFrom(device, options.workgroups);
  const { fields, key, words } = pack(uniforms);
  const bound = Object.entries(buffers).map(([name, given]) => {
    const tensor = given instanceof Tensor ? given : given?.tensor;
    if (!(tensor instanceof Tensor) || tensor.storage.residence.device !== device) {
      throw new OpyardError('DEVICE_MISMATCH', `dispatch: the buffer '${name}' is not a tensor on this GPU.`);
    }
    if (options.overwrites?.includes(name) && tensor.whole) tensor.storage.blank = false;
    const element = types?.[name] ?? ELEMENTS[tensor.dtype] ?? 'u32';
    const writes = !readOnly?.includes(name) && !isInput(given, tensor, inputs);
    const window = windowOf(device, name, tensor, element, strided);
    return { name, element, writes, memory: tensor.memory as GpuMemory, window };
  });
  bound.forEach((one, i) => {
    const other = bound.find((each, j) => j < i && each.memory === one.memory && (each.writes || one.writes));
    if (other) throw refuse(`'${other.name}' and '${one.name}' share a buffer, and one is written. Bind it once.`);
  });
  if (grid.includes(0)) return;

  const head = bound.map(({ name, element, writes }) => `${name} ${element} ${writes}`).join();
  const shader = device.shaders.get(`${head} ${key} ${Boolean(checks)} ${idOf(wgsl)}`, () => {
    const wrong = [...Object.keys(buffers), ...Object.keys(uniforms)].find((name) => !NAME.test(name));
    if (wrong !== undefined) throw refuse(`'${wrong}' is not a WGSL name.`);
    const declared = bound.map(({ name, element, writes }) => ({ name, element, writes }));
    return { wgsl, buffers: declared, uniforms: fields, checks: Boolean(checks) };
  });
  device.enqueue({
    kind: 'dispatch',
    shader,
    grid,
    memories: bound.map(({ memory }) => memory),
    windows: bound.map(({ window }) => window),
    words,
    messages: checks,
  });
}

/** An input argument or a view of one. In a call in place, the output argument is not. */
function isInput(given: object, tensor: Tensor, inputs: BufferArgs): boolean {
  if (given instanceof BufferArg) return inputs.all.includes(given);
  return inputs.all.some(({ value }) => value instanceof Tensor && value.sharesStorage(tensor));
}
