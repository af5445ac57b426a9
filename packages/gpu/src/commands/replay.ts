// Recorded commands, submitted again. Encoding them takes the host longer than the GPU needs for small ones, so the
// next replay is encoded while the GPU runs this one.
import type { Health } from '../adapter/health.js';
import type { GpuMemory } from '../memory/buffer.js';
import type { Batch } from './batch.js';
import { BindGroups } from './bind-groups.js';
import { SLOTS } from './checks.js';
import { encodeTransfer, workOfCommand, type Command, type Dispatch } from './command.js';
import type { Shader } from './shader.js';
import { Uniforms } from './uniforms.js';

/** Fewer commands than this are better off in the batch, where several replays share a submission. */
const FEWEST = 32;
/** The commands of one submission. The first has few, so that the GPU starts at once; each further one has double. */
const PART = { first: 16, most: 256 };

/** A dispatch's bindings, among uniforms that never change. */
interface Binding {
  readonly group: GPUBindGroup;
  readonly offsets: number[];
}

/** The commands of one submission, or one write, which goes straight to the queue. */
interface Part {
  readonly commands: Command[];
  work: number;
  encoded?: GPUCommandBuffer | undefined;
}

function partsOf(commands: readonly Command[], maxWork: number): Part[] {
  const parts: Part[] = [];
  for (const command of commands) {
    const [last, work] = [parts.at(-1), workOfCommand(command)];
    const room = Math.min(PART.most, PART.first * 2 ** (parts.length - 1));
    const writes = command.kind === 'write' || last?.commands[0]!.kind === 'write';
    if (!last || writes || last.commands.length >= room || last.work + work > maxWork) {
      parts.push({ commands: [command], work });
    } else {
      last.commands.push(command);
      last.work += work;
    }
  }
  return parts;
}

const isSound = ({ borrowed, exposed, pending }: GpuMemory) => !borrowed && !exposed && (!pending || pending.passed);

/** The commands of one recording. */
export class Replay {
  readonly #dispatches: Dispatch[];
  readonly #checked: Dispatch[];
  readonly #memories: GpuMemory[];
  readonly #shaders: Shader[];
  #parts: Part[];
  #uniforms: Uniforms | undefined;
  readonly #bindings: Binding[] = [];

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
    private readonly batch: Batch,
    private readonly commands: readonly Command[],
  ) {
    this.#dispatches = commands.filter((command) => command.kind === 'dispatch');
    this.#checked = this.#dispatches.filter(({ shader }) => shader.signature.checks);
    this.#memories = [...new Set(commands.flatMap(({ memories }) => memories))];
    this.#shaders = [...new Set(this.#dispatches.map(({ shader }) => shader))];
    this.#parts = partsOf(commands, batch.maxWork);
  }

  /** Submits the commands, unless they had better go through the batch: then it says false. */
  submit(): boolean {
    const { batch, commands } = this;
    if (commands.length < FEWEST || this.#checked.length > SLOTS || batch.held || batch.waiting) return false;
    // Only the batch can tell whose fault a refused submission is.
    if (!this.#memories.every(isSound) || !this.#shaders.every(({ pending }) => !pending || pending.passed))
      return false;
    const accepted = batch.beside(commands.length, this.#checked, () => {
      this.#uniforms ??= this.#bind();
      this.#eachPart((part, encode) => {
        const [first] = part.commands;
        if (first!.kind === 'write') return batch.write(first!);
        this.gpu.queue.submit([part.encoded ?? encode()]);
        part.encoded = undefined;
      });
    });
    void accepted.then(() => this.#encodeAhead());
    return true;
  }

  dispose(): void {
    this.#parts = [];
    this.#uniforms?.buffer.destroy();
  }

  #encodeAhead(): void {
    if (!this.#memories.every(isSound)) return;
    void this.health.watch(['validation'], () =>
      this.#eachPart((part, encode) => {
        if (part.commands[0]!.kind !== 'write') part.encoded ??= encode();
      }),
    );
  }

  #bind(): Uniforms {
    const bytes = this.#dispatches.reduce((sum, { shader }) => sum + shader.signature.uniformBytes, 4);
    const uniforms = new Uniforms(this.gpu, bytes);
    const groups = new BindGroups(this.gpu, this.health, uniforms.buffer, this.batch.status);
    let slot = 0;
    this.commands.forEach((command, i) => {
      if (command.kind !== 'dispatch') return;
      const { checks, uniformBytes } = command.shader.signature;
      const offsets = [uniforms.place(command.words, uniformBytes, checks ? slot++ : undefined)];
      this.#bindings[i] = { group: groups.get(command, false), offsets };
    });
    uniforms.upload(this.gpu.queue);
    return uniforms;
  }

  #eachPart(use: (part: Part, encode: () => GPUCommandBuffer) => void): void {
    let first = 0;
    for (const part of this.#parts) {
      use(part, () => this.#encode(part.commands, first));
      first += part.commands.length;
    }
  }

  #encode(commands: readonly Command[], first: number): GPUCommandBuffer {
    const encoder = this.gpu.createCommandEncoder();
    let pass: GPUComputePassEncoder | undefined;
    let shader: Shader | undefined;
    commands.forEach((command, i) => {
      if (command.kind !== 'dispatch') {
        pass?.end();
        pass = shader = undefined;
        return encodeTransfer(encoder, command);
      }
      const { group, offsets } = this.#bindings[first + i]!;
      pass ??= encoder.beginComputePass();
      if (shader !== command.shader) pass.setPipeline((shader = command.shader).pipeline);
      pass.setBindGroup(0, group, offsets);
      pass.dispatchWorkgroups(...command.grid);
    });
    pass?.end();
    return encoder.finish();
  }
}
