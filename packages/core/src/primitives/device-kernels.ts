import { normalizeAxes, normalizeAxis, printProgram, printSchedule, printTree, sizeOf } from '@opyard/compiler';
import { OpyardError, scheduleMap, scheduleReduce, scheduleScan } from '@opyard/compiler';
import type {
  Call,
  CallShape,
  Compiled,
  ElementwiseProgram,
  FoldProgram,
  LoopBackend,
  Schedule,
  TypedTree,
  UnitOptions,
} from '@opyard/compiler';
import type { BufferArg } from '../contract/buffer-args.js';
import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import { kernel, type Handles, type Kernel } from '../contract/kernel.js';
import type { ConfigOutput } from '../contract/schema.js';
import { Generate, Map, Reduce, Scan, elementwiseOf, foldOf, loadedOf, shapeOf } from './declarations.js';
import { PrimitivePlan } from './plan.js';

/** A primitive's arguments, and the same as the compiler's schedules know them. */
interface Arguments {
  readonly inputs: readonly BufferArg[];
  readonly outputs: readonly BufferArg[];
  readonly placed: Call;
}

const place = (arg: BufferArg) => ({ layout: arg.layout, allocation: arg.isScalar ? undefined : arg.tensor.storage });

/** The part of a primitive's config that says how its code is lowered. */
export type Settings = Pick<ConfigOutput<typeof Map.config>, 'math'>;

/** How code is lowered for a backend. */
export function optionsFor({ math }: Settings, { hardwareMath = false, reports = false }: LoopBackend): UnitOptions {
  return { reports, gpu: hardwareMath, fast: hardwareMath && math === 'fast' };
}

function planOf<Tree extends TypedTree, Program extends ElementwiseProgram | FoldProgram>(
  { code, call }: { code: Compiled<Tree, Program>; call: () => CallShape },
  config: Settings,
  backend: LoopBackend,
  scheduleOf: (program: Program) => Schedule,
): PrimitivePlan {
  const [shape, options] = [call(), optionsFor(config, backend)];
  const program = code.program(shape, options);
  const schedule = scheduleOf(program);
  return new PrimitivePlan(schedule, stagesOf(code, shape, options, program, schedule), backend);
}

// Apart from `planOf`, whose closures hold the call's tensors.
function stagesOf<Tree extends TypedTree, Program extends ElementwiseProgram | FoldProgram>(
  code: Compiled<Tree, Program>,
  call: CallShape,
  options: UnitOptions,
  program: Program,
  schedule: Schedule,
) {
  return () => ({
    tree: printTree(code.tree),
    lowered: printProgram(code.unoptimised(call, options)),
    optimised: printProgram(program),
    schedule: printSchedule(schedule),
  });
}

function planElementwise(
  { inputs, outputs, placed }: Arguments,
  config: Parameters<typeof elementwiseOf>[1],
  backend: LoopBackend,
) {
  const accumulate = outputs.map(({ mode }) => mode === 'add');
  return planOf(elementwiseOf(inputs, config, accumulate), config, backend, (program) => scheduleMap(placed, program));
}

const withAxis = (scan: Kernel): Kernel => ({
  ...scan,
  accepts: (_, config) => (config as { axis?: number }).axis !== undefined || 'it needs an axis',
});

/** Makes the kernels of primitives for a device type, each from the way to plan its calls. */
export function primitiveOn<Backend>(type: string, name: string, backendOf: (device: Device) => Backend) {
  return function primitive<Fn extends AnyFunction>(
    fn: Fn,
    handles: Handles,
    plan: (args: Arguments, config: ConfigOutput<Fn['config']>, backend: Backend) => PrimitivePlan,
  ): Kernel {
    return kernel(fn as AnyFunction, type, {
      name,
      handles: { strided: true, wholeOutput: true, ...handles },
      plan({ all: inputs }, { all: outputs }, { config, device }) {
        const placed = { inputs: inputs.map(place), outputs: outputs.map(place) };
        return plan({ inputs, outputs, placed }, config as never, backendOf(device));
      },
      calc: (inputs, outputs, context) => context.plan.run(context.device, inputs, outputs, context.config),
    });
  };
}

/** The kernels of Map, Generate, Reduce and Scan for a device type, given how its devices compile loops. */
export function primitiveKernels(
  type: string,
  name: string,
  backendOf: (device: Device) => LoopBackend<never>,
): Kernel[] {
  const primitive = primitiveOn(type, name, backendOf as (device: Device) => LoopBackend);
  return [
    primitive(Map, { add: true, overlap: 'elementwise' }, planElementwise),
    primitive(Generate, { add: true }, planElementwise),
    primitive(Reduce, {}, ({ inputs, placed }, config, backend) => {
      if (config.stored && !backend.storedInputs)
        throw new OpyardError('NO_KERNEL', "This device's reductions take no 'stored' inputs. Use a Map after it.");
      const shape = shapeOf(loadedOf(inputs, config));
      const axes = normalizeAxes(config.axis, shape.length);
      const checked = foldOf(inputs, config, sizeOf(axes.map((axis) => shape[axis]!)));
      return planOf(checked, config, backend, (program) =>
        scheduleReduce(placed, program, { ...config, shape, axes }, backend),
      );
    }),
    // A scan with no axis goes through the portable kernel that flattens it.
    withAxis(
      primitive(Scan, {}, ({ inputs, outputs: [output], placed }, config, backend) => {
        const axis = normalizeAxis(config.axis!, output!.shape.length);
        const checked = foldOf(inputs, config, output!.shape[axis]!);
        return planOf(checked, config, backend, (program) =>
          scheduleScan(placed, program, { ...config, axis }, backend),
        );
      }),
    ),
  ];
}
