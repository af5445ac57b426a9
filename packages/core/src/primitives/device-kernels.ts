import { normalizeAxes, normalizeAxis, scheduleMap, scheduleReduce, scheduleScan, sizeOf } from '@opyard/compiler';
import type { CallValues, LoopBackend, LoopRunner, Scalar, Schedule } from '@opyard/compiler';
import type { Device } from '../device.js';
import type { BufferArg, BufferArgs } from '../dispatch/buffer-args.js';
import type { AnyFunction } from '../registry/function.js';
import { kernel } from '../registry/kernel.js';
import type { Handles, Kernel } from '../registry/kernel.js';
import type { ConfigOutput } from '../registry/schema.js';
import { Generate, Map, Reduce, Scan, elementwiseOf, foldOf, shapeOf } from './declarations.js';

type Compiled = Schedule & { readonly runners: readonly LoopRunner[] };
type Config = Partial<Pick<CallValues, 'constants' | 'identity'>>;

const NO_CONSTANTS = {};

/** Every small call passes through here, so it fills arrays of known length: `map` and `push` cost it a tenth. */
function run(
  { program, runners, scratch }: Compiled,
  device: Device,
  args: BufferArgs,
  outputs: BufferArgs,
  config: Config,
): void {
  const inputs = args.all;
  const values = { inputs, constants: config.constants ?? NO_CONSTANTS, identity: config.identity };
  const parameters = Array<Scalar>(program.parameters.length);
  for (let i = 0; i < parameters.length; i++) parameters[i] = program.parameters[i]!.evaluate(values);
  const results = outputs.all;
  const given = inputs.length + results.length;
  const memories = Array<unknown>(given);
  for (let i = 0; i < given; i++) {
    const arg = i < inputs.length ? inputs[i]! : results[i - inputs.length]!;
    if (!arg.isScalar) memories[i] = arg.tensor.memory;
  }
  try {
    for (const bytes of scratch) memories.push(device.allocate(bytes));
    for (const runner of runners) runner(memories, parameters);
  } finally {
    while (memories.length > given) device.free(memories.pop());
  }
}

/** A primitive's arguments. */
interface Call {
  readonly inputs: readonly BufferArg[];
  readonly outputs: readonly BufferArg[];
}

function placed({ inputs, outputs }: Call) {
  const place = (arg: BufferArg) => ({ layout: arg.layout, allocation: arg.isScalar ? undefined : arg.tensor.storage });
  return { inputs: inputs.map(place), outputs: outputs.map(place) };
}

function scheduleElementwise(call: Call, config: Parameters<typeof elementwiseOf>[1]): Schedule {
  const accumulate = call.outputs.map(({ mode }) => mode === 'add');
  const checked = elementwiseOf(call.inputs, config, accumulate);
  return scheduleMap(placed(call), checked.code.program(checked.call()));
}

const withAxis = (scan: Kernel): Kernel => ({
  ...scan,
  accepts: (_, config) => (config as { axis?: number }).axis !== undefined || 'it needs an axis',
});

/** The kernels of Map, Generate, Reduce and Scan for a device type, given how its devices compile loops. */
export function primitiveKernels(
  type: string,
  name: string,
  backendOf: (device: Device) => LoopBackend<never>,
): Kernel[] {
  function primitive<Fn extends AnyFunction>(
    fn: Fn,
    handles: Handles,
    schedule: (call: Call, config: ConfigOutput<Fn['config']>, backend: LoopBackend) => Schedule,
  ): Kernel {
    return kernel(fn as AnyFunction, type, {
      name,
      handles: { strided: true, wholeOutput: true, ...handles },
      plan(inputs, outputs, { config, device }): Compiled {
        const backend = backendOf(device) as LoopBackend;
        const { program, loops, scratch } = schedule(
          { inputs: inputs.all, outputs: outputs.all },
          config as never,
          backend,
        );
        return { program, loops, scratch, runners: loops.map((loop) => backend.compile(loop)) };
      },
      calc: (inputs, outputs, { plan, device, config }) => run(plan, device, inputs, outputs, config),
    });
  }

  return [
    primitive(Map, { add: true, overlap: 'elementwise' }, scheduleElementwise),
    primitive(Generate, { add: true }, scheduleElementwise),
    primitive(Reduce, {}, (call, config, backend) => {
      const shape = shapeOf(call.inputs);
      const axes = normalizeAxes(config.axis, shape.length);
      const checked = foldOf(call.inputs, config, sizeOf(axes.map((axis) => shape[axis]!)));
      return scheduleReduce(placed(call), checked.code.program(checked.call()), { ...config, shape, axes }, backend);
    }),
    // A scan with no axis goes through the portable kernel that flattens it.
    withAxis(
      primitive(Scan, {}, (call, config, backend) => {
        const axis = normalizeAxis(config.axis!, call.outputs[0]!.shape.length);
        const checked = foldOf(call.inputs, config, call.outputs[0]!.shape[axis]!);
        return scheduleScan(placed(call), checked.code.program(checked.call()), { ...config, axis }, backend);
      }),
    ),
  ];
}
