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
import { BYTE_WORK, type Budget } from './commands/budget.js';
import type { CheckMessage, Dispatch, Window } from './commands/command.js';
import { NUMBERING, piecesOf, type Workgroups } from './commands/pieces.js';
import type { GpuDevice } from './device.js';
import type { GpuMemory } from './memory/buffer.js';
import { Chain, stretchesOf, type Allocation } from './memory/chain.js';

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
  /** The counts of one dispatch's grid, or workgroups that the runtime may cut into several dispatches. */
  readonly workgroups: readonly number[] | Workgroups;
  /** Another element type for some buffers, such as `vec4f` or `atomic<u32>`. The last element may be padding. */
  readonly types?: Readonly<Record<string, string>>;
  /** Further buffers that the shader only reads. */
  readonly readOnly?: readonly string[];
  /** Buffers whose every element the shader writes, and reads none first. A new one is then spared its zeroing. */
  readonly overwrites?: readonly string[];
  /** Binds each buffer from the start of its storage, or only those named, for a kernel that applies `offset` and `strides` itself. */
  readonly strided?: boolean | readonly string[];
  /**
   * With these, the shader's `fail(n)` reports message n as OUT_OF_RANGE when a dependent result is read. A message
   * that is a function gets the `vec2u` of `fail_with(n, value)`, low word first.
   */
  readonly checks?: readonly CheckMessage[];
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
const sharedWords = (words: readonly number[]) => knownWords.get(words.join(), () => Uint32Array.from(words));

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
  /** The last cutting that these uniforms had, since a kernel that keeps them repeats it. */
  cut?: Workgroups & { readonly budget: Budget; readonly runs: readonly Run[] };
}

/** What differs between the dispatches of one call. A grid's work is not known. */
type Run = Pick<Dispatch, 'grid' | 'words'> & { readonly work?: number };

const packedOnce = new WeakMap<object, Packed>();

function pack(uniforms: Readonly<Record<string, Uniform>>): Packed {
  const known = packedOnce.get(uniforms);
  if (known) return known;
  const pairs = Object.entries(uniforms).map(([name, uniform]) => wordOf(name, uniform));
  const [fields, words] = [pairs.map(([field]) => field), pairs.map(([, word]) => word)];
  const packed = {
    fields,
    key: String(idOf(fields.join())),
    words: sharedWords(words),
  };
  if (Object.isFrozen(uniforms)) packedOnce.set(uniforms, packed);
  return packed;
}

/** The address after a tensor's last element. An empty one still binds one. */
function endOf({ layout, offset, shape, strides, size }: Tensor): number {
  if (size === 0) return 1;
  return layout.contiguous ? offset + size : extentOf(offset, shape, strides)[1] + 1;
}

function windowOf(
  device: GpuDevice,
  name: string,
  tensor: Tensor,
  element: string,
  strided: boolean,
): Window & { memory: GpuMemory } {
  const lanes = ELEMENT.exec(element);
  if (!lanes) throw refuse(`'${element}' is not a scalar, vec2, vec4 or atomic type.`);
  const unit = bytesOf(tensor.dtype);
  const offset = strided ? 0 : tensor.offset * unit;
  if (!strided && (!tensor.layout.contiguous || offset % device.alignment !== 0)) {
    throw refuse(`'${name}' is a strided or unaligned view. Copy it, or pass strided: true and index it yourself.`);
  }
  const grain = 4 * Number(lanes[1] ?? 1);
  const end = endOf(tensor) * unit;
  const allocation = tensor.memory as Allocation;
  const size = Math.min(grain * Math.ceil((end - offset) / grain), allocation.size - offset);
  if (size < end - offset || size % grain !== 0)
    throw refuse(`the borrowed buffer '${name}' ends within a ${element}.`);
  const limit = device.limits.maxStorageBufferBindingSize;
  if (size > limit)
    throw new OpyardError('LIMIT', `${formatSpec(tensor)} is past maxStorageBufferBindingSize, ${limit}.`);
  if (!(allocation instanceof Chain)) return { memory: allocation, offset, size };
  const [stretch, next] = stretchesOf(allocation, offset, size);
  if (next)
    throw new OpyardError('LIMIT', `'${name}' lies across two buffers of a temporary that is past maxBufferSize.`);
  return stretch!;
}

function gridFrom(device: GpuDevice, workgroups: readonly number[]): [number, number, number] {
  if (!Array.isArray(workgroups) || workgroups.length > 3 || !workgroups.every((n) => Number.isInteger(n) && n >= 0)) {
    throw refuse("'workgroups' must be one to three whole numbers, or { count, work }.");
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

const isNumbered = (workgroups: DispatchOptions['workgroups']): workgroups is Workgroups =>
  (workgroups as Workgroups | undefined)?.count !== undefined;

function runsOf(budget: Budget, { count, work }: Workgroups, packed: Packed): readonly Run[] {
  const { cut } = packed;
  if (cut?.count === count && cut.work === work && cut.budget === budget) return cut.runs;
  if (count !== count >>> 0 || count > 2 ** 31 || !(Number.isFinite(work) && work >= 0)) {
    throw refuse("'workgroups' needs a whole count of at most 2^31, and a finite work that is not negative.");
  }
  const runs = piecesOf({ count, work }, budget).map((piece) => ({
    ...piece,
    words: sharedWords([...piece.numbering, ...packed.words]),
  }));
  packed.cut = { count, work, budget, runs };
  return runs;
}

/** Enqueues hand-written WGSL for a kernel that was given `inputs`. */
export function dispatch(device: GpuDevice, inputs: BufferArgs, options: DispatchOptions): void {
  const { wgsl, buffers, uniforms = {}, workgroups, types, readOnly, strided = false, checks } = options;
  if (typeof wgsl !== 'string' || !buffers) throw refuse('it needs { wgsl, buffers, workgroups }.');
  const packed = pack(uniforms);
  const numbered = isNumbered(workgroups);
  const runs: readonly Run[] = numbered
    ? runsOf(device.budget, workgroups, packed)
    : [{ grid: gridFrom(device, workgroups), words: packed.words }];
  const bound = Object.entries(buffers).map(([name, given]) => {
    const tensor = given instanceof Tensor ? given : given?.tensor;
    if (!(tensor instanceof Tensor) || tensor.storage.place.device !== device) {
      throw new OpyardError('DEVICE_MISMATCH', `dispatch: the buffer '${name}' is not a tensor on this GPU.`);
    }
    if (options.overwrites?.includes(name) && tensor.whole) tensor.storage.blank = false;
    const element = types?.[name] ?? ELEMENTS[tensor.dtype] ?? 'u32';
    const writes = !readOnly?.includes(name) && !isInput(given, tensor, inputs);
    const window = windowOf(
      device,
      name,
      tensor,
      element,
      typeof strided === 'object' ? strided.includes(name) : strided,
    );
    return { name, element, writes, memory: window.memory, window };
  });
  bound.forEach((one, i) => {
    const other = bound.find((each, j) => j < i && each.memory === one.memory && (each.writes || one.writes));
    if (other) throw refuse(`'${other.name}' and '${one.name}' share a buffer, and one is written. Bind it once.`);
  });
  if (!runs[0] || runs[0].grid.includes(0)) return;

  let head = '';
  for (const { name, element, writes } of bound) head += `${name} ${element} ${writes},`;
  const names = checks?.some((message) => typeof message === 'function') ?? false;
  const shader = device.shaders.get(
    `${head} ${packed.key} ${Boolean(checks)} ${names} ${numbered} ${idOf(wgsl)}`,
    () => {
      const wrong = [...Object.keys(buffers), ...Object.keys(uniforms)].find((name) => !NAME.test(name));
      if (wrong !== undefined) throw refuse(`'${wrong}' is not a WGSL name.`);
      const declared = bound.map(({ name, element, writes }) => ({ name, element, writes }));
      const source = { wgsl, buffers: declared, uniforms: packed.fields, checks: Boolean(checks), names };
      if (!numbered) return source;
      if (!wgsl.includes('group_number')) throw refuse('with { count, work }, the shader must call group_number(id).');
      return { ...source, wgsl: `${wgsl}\n${NUMBERING.wgsl}`, uniforms: [...NUMBERING.uniforms, ...packed.fields] };
    },
  );
  const memories = bound.map(({ memory }) => memory);
  const windows = bound.map(({ window }) => window);
  for (const { grid, words, work = windows.reduce((sum, { size }) => sum + BYTE_WORK * size, 0) } of runs)
    device.enqueue({ kind: 'dispatch', shader, grid, memories, windows, words, work, messages: checks });
}

/** An input argument or a view of one. In a call in place, the output argument is not. */
function isInput(given: object, tensor: Tensor, inputs: BufferArgs): boolean {
  if (given instanceof BufferArg) return inputs.all.includes(given);
  return inputs.all.some(({ value }) => value instanceof Tensor && value.sharesStorage(tensor));
}
