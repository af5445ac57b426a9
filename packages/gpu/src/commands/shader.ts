import { BoundedCache, OpyardError, PendingFailure } from '@opyard/core';
import type { Health } from '../adapter/health.js';

/** A storage buffer as a shader sees it: an array of `element`. */
export interface Declaration {
  readonly name: string;
  readonly element: string;
  readonly writes: boolean;
}

/** A compute shader, without the declarations of its buffers and uniforms. */
export interface ShaderSource {
  readonly wgsl: string;
  readonly buffers: readonly Declaration[];
  /** The fields of `uniforms`, one word each, as `name: type`. */
  readonly uniforms: readonly string[];
  /** True if it calls `fail(n)`, which fails the call with its message number n. */
  readonly checks?: boolean;
  /** True if it also calls `fail_with(n, value)`, which hands the message a value. */
  readonly names?: boolean;
}

const MAX_SHADERS = 2048;
const MAX_RECENT = 64;
const COMPUTE_STAGE = 4;

/** The declarations come last, so that an error's line is the line of the author's own text. */
function complete({ wgsl, buffers, uniforms, checks, names }: ShaderSource): string {
  const declarations = buffers.map(
    ({ name, element, writes }, i) =>
      `@group(0) @binding(${i + 1}) var<storage, ${writes ? 'read_write' : 'read'}> ${name}: array<${element}>;`,
  );
  const failing = `
@group(0) @binding(${buffers.length + 1}) var<storage, read_write> opyard_status: array<atomic<u32>>;
fn fail(message: u32) { atomicMax(&opyard_status[4u * uniforms.opyard_call], message + 1u); }`;
  // Of all threads that fail, the first to set the claim's lowest bit gives its message and its value.
  const naming = `
fn fail_with(message: u32, value: vec2u) {
  fail(message);
  let slot = 4u * uniforms.opyard_call;
  if (atomicOr(&opyard_status[slot + 1u], 1u) != 0u) { return; }
  atomicOr(&opyard_status[slot + 1u], (message + 1u) << 1u);
  atomicStore(&opyard_status[slot + 2u], value.x);
  atomicStore(&opyard_status[slot + 3u], value.y);
}`;
  return `${wgsl}

struct OpyardUniforms { ${['opyard_call: u32', ...uniforms].join(', ')} }
@group(0) @binding(0) var<uniform> uniforms: OpyardUniforms;
${declarations.join('\n')}${checks ? failing : ''}${names ? naming : ''}
`;
}

/** The bindings that shaders of one signature share, and so their bind groups too. */
export interface Signature {
  readonly id: number;
  readonly uniformBytes: number;
  readonly checks: boolean;
  readonly group: GPUBindGroupLayout;
  readonly layout: GPUPipelineLayout;
}

/** A shader whose pipeline is made on first use. */
export class Shader {
  readonly code: string;
  /** Whether it compiles. Set with the pipeline. */
  pending: PendingFailure | undefined;
  #pipeline: GPUComputePipeline | undefined;
  #compiling: Promise<void> | undefined;

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
    private readonly source: ShaderSource,
    readonly signature: Signature,
  ) {
    this.code = complete(source);
  }

  get pipeline(): GPUComputePipeline {
    if (this.#pipeline) return this.#pipeline;
    const [module, failure] = this.#module();
    const [pipeline, error] = this.health.watch(['validation', 'internal'], () =>
      this.gpu.createComputePipeline({ layout: this.signature.layout, compute: { module } }),
    );
    this.pending = new PendingFailure(error.then(async (message) => (await failure) ?? refusal(message)));
    return (this.#pipeline = pipeline);
  }

  get compiled(): boolean {
    return this.#pipeline !== undefined;
  }

  /** Makes the pipeline without blocking. */
  compile(): Promise<void> {
    return (this.#compiling ??= this.#compile());
  }

  async #compile(): Promise<void> {
    if (this.#pipeline) return;
    const [module, failure] = this.#module();
    try {
      const pipeline = await this.gpu.createComputePipelineAsync({
        layout: this.signature.layout,
        compute: { module },
      });
      this.#pipeline ??= pipeline;
    } catch (error) {
      throw (await failure) ?? refusal(String(error));
    }
  }

  #module(): [GPUShaderModule, Promise<OpyardError | undefined>] {
    const [module, error] = this.health.watch(['validation'], () => this.gpu.createShaderModule({ code: this.code }));
    return [module, error.then((message) => (message ? this.#mistake(module, message) : undefined))];
  }

  async #mistake(module: GPUShaderModule, fallback: string): Promise<OpyardError | undefined> {
    const info = await module.getCompilationInfo().catch(() => undefined);
    const found = info?.messages.find(({ type }) => type === 'error');
    if (!found) return refusal(fallback);
    const { message, lineNum: line, linePos: column } = found;
    const text = this.source.wgsl.split('\n')[line - 1];
    if (text === undefined) return new OpyardError('BAD_CODE', `The WGSL or its buffers' names are wrong: ${message}`);
    const reason = `WGSL, line ${line}, column ${column}: ${message}\n  ${text}\n  ${' '.repeat(column - 1)}^`;
    return new OpyardError('BAD_CODE', reason, { line, column });
  }
}

function refusal(message: string | undefined): OpyardError | undefined {
  return message
    ? new OpyardError('KERNEL_FAILED', `The GPU refused its shader: ${message.split('\n')[0]}`)
    : undefined;
}

/** The shaders of one device, by key. */
export class ShaderCache {
  /** How many shaders have been generated. */
  count = 0;
  readonly #shaders = new BoundedCache<string, Shader>(MAX_SHADERS);
  readonly #recent: Shader[] = [];
  readonly #signatures = new BoundedCache<string, Signature>(MAX_SHADERS);

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
  ) {}

  get(key: string, write: () => ShaderSource): Shader {
    return this.#shaders.get(key, () => {
      const source = write();
      const shader = new Shader(this.gpu, this.health, source, this.#signature(source, this.count++));
      if (this.#recent.push(shader) > MAX_RECENT) this.#recent.shift();
      return shader;
    });
  }

  /** Compiles, without blocking, the shaders that have been planned and not yet run. */
  async compile(): Promise<void> {
    await Promise.all(this.#recent.splice(0).map((shader) => shader.compile()));
  }

  #signature({ buffers, uniforms, checks = false }: ShaderSource, id: number): Signature {
    const types: GPUBufferBindingType[] = buffers.map(({ writes }) => (writes ? 'storage' : 'read-only-storage'));
    if (checks) types.push('storage');
    const limit = this.gpu.limits.maxStorageBuffersPerShaderStage;
    if (types.length > limit) {
      throw new OpyardError('LIMIT', `It binds ${types.length} buffers; maxStorageBuffersPerShaderStage is ${limit}.`);
    }
    const uniformBytes = 256 * Math.ceil((uniforms.length + 1) / 64);
    if (uniformBytes > this.gpu.limits.maxUniformBufferBindingSize) {
      throw new OpyardError('LIMIT', `Its ${uniforms.length} uniforms are past maxUniformBufferBindingSize.`);
    }
    return this.#signatures.get([uniformBytes, checks, ...types].join(), () => {
      const bindings = [{ type: 'uniform', hasDynamicOffset: true } as const, ...types.map((type) => ({ type }))];
      const entries = bindings.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer }));
      const group = this.gpu.createBindGroupLayout({ entries });
      return { id, uniformBytes, checks, group, layout: this.gpu.createPipelineLayout({ bindGroupLayouts: [group] }) };
    });
  }
}
