import type { CallValues, Loop, LoopBackend, LoopRunner, Scalar, Schedule } from '@opyard/compiler';
import type { BufferArgs } from '../contract/buffer-args.js';
import type { Device } from '../contract/device.js';

/** A primitive's code after each stage of the compiler, as text. */
export interface Stages {
  /** The typed tree: checked, with helpers expanded. */
  readonly tree: string;
  /** The IR, as lowering wrote it. */
  readonly lowered: string;
  /** The IR after the passes, which is what the device compiles. */
  readonly optimised: string;
  readonly schedule: string;
}

const NO_CONSTANTS = {};

/** One call of a primitive, compiled for one device. */
export class PrimitivePlan {
  readonly #runners: readonly LoopRunner[];

  constructor(
    readonly schedule: Schedule,
    readonly stages: () => Stages,
    backend: LoopBackend,
  ) {
    this.#runners = schedule.loops.map((loop) => backend.compile(loop as Loop));
  }

  /** Every small call passes through here, so it fills arrays of known length: `map` and `push` cost it a tenth. */
  run(
    device: Device,
    args: BufferArgs,
    outputs: BufferArgs,
    config: Partial<Pick<CallValues, 'constants' | 'identity'>>,
  ): void {
    const { program, scratch } = this.schedule;
    const inputs = args.all;
    const values = { inputs, constants: config.constants ?? NO_CONSTANTS, identity: config.identity };
    const parameters = Array<Scalar>(program.parameters.length);
    for (let i = 0; i < parameters.length; i++) parameters[i] = program.parameters[i]!.evaluate(values);
    const results = outputs.all;
    const given = inputs.length + results.length;
    const memories = Array<unknown>(given);
    for (let i = 0; i < given; i++) {
      const { value } = i < inputs.length ? inputs[i]! : results[i - inputs.length]!;
      if (typeof value === 'object') memories[i] = value.memory;
    }
    try {
      for (let i = 0; i < scratch.length; i++) memories.push(device.allocate(scratch[i]!));
      for (let i = 0; i < this.#runners.length; i++) this.#runners[i]!(memories, parameters);
    } finally {
      while (memories.length > given) device.free(memories.pop());
    }
  }
}
