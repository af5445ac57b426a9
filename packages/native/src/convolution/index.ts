// The kernels of Conv and its gradients, for two spatial axes and no bias. Built-in kernels rewrite other calls as those.
import { BufferArg, type Device, type DType, type Kernel, type Tensor, type TensorSpec } from '@opyard/core';
import type { ConfigOutput } from '@opyard/core';
import { Conv, ConvGradFilter, ConvGradInput, Copy, Sum } from '@opyard/ops';
import type { Library } from '../library/index.js';
import { nativeKernel } from '../native-kernel.js';
import { productsPay } from '../products/matmul.js';
import { acceptsFactors, toolsOf, type Tools } from '../products/multiply.js';
import { planFilters, planImages, planResults, type Method, type Operands } from './direct.js';
import { geometryOf, type Geometry } from './geometry.js';
import { blocksOf, pixelsOf } from './patches.js';
import { planWinograd, suitsWinograd } from './winograd.js';

type Role = keyof Operands;

/** A Function, what its two inputs and its output are, and its direct method. */
interface Form {
  readonly fn: typeof Conv | typeof ConvGradInput | typeof ConvGradFilter;
  readonly roles: readonly [Role, Role, Role];
  readonly plan: (device: Device, dtype: DType, geometry: Geometry) => Method;
}

const FORMS: readonly Form[] = [
  { fn: Conv, roles: ['x', 'w', 'y'], plan: planResults },
  { fn: ConvGradInput, roles: ['y', 'w', 'x'], plan: planImages },
  { fn: ConvGradFilter, roles: ['y', 'x', 'w'], plan: planFilters },
];

/**
 * Making the patches must be small beside multiplying them: so many filters, taps and products in all. So must making
 * Winograd's terms, which takes more channels for Conv itself, whose built-in kernel has that method too.
 */
const LEAST = { filters: 64, depth: 64, work: 2 ** 22, channels: { x: 32, y: 64 } };

const isFinite = ({ call }: Tools, tensor: Tensor) =>
  Number.isFinite(new BufferArg(call(Sum, [tensor])[0]).array('cpu')[0]);

function kernelsOf(library: Library, { fn, roles, plan }: Form): Kernel[] {
  const target = roles[2];
  const byRole = <Arg>(args: readonly Arg[]) =>
    Object.fromEntries(roles.map((role, i) => [role, args[i]])) as Record<Role, Arg>;
  function geometryFor(args: readonly TensorSpec[], config: ConfigOutput<typeof Conv.config>): Geometry {
    const { x, w, y } = byRole(args);
    return geometryOf(x.shape, w.shape, y.shape, config);
  }
  const byWinograd = (dtype: DType, g: Geometry) => target !== 'w' && suitsWinograd(dtype, g);

  return nativeKernel(library, fn as typeof Conv, {
    handles: { wholeOutput: true },
    accepts([a, b, bias], _, { outputs }) {
      if (bias || a.shape.length !== 4) return 'it needs two spatial axes, and no bias';
      return acceptsFactors([a, b, ...outputs]);
    },
    isFaster([a, b], config, { device, outputs }) {
      const g = geometryFor([a, b, ...outputs], config);
      if (g.batch * g.window.outHeight * g.window.outWidth * g.filters * g.depth < LEAST.work && !g.isPointwise)
        return false;
      if (byWinograd(a.dtype, g)) return Math.min(g.channels, g.filters) >= LEAST.channels[target as 'x' | 'y'];
      const blocks = blocksOf(g);
      return (
        (g.isPointwise || (g.groupFilters >= LEAST.filters && g.depth >= LEAST.depth)) &&
        productsPay(device, a.dtype, blocks.length * g.groups, g.groupFilters, g.depth, pixelsOf(blocks[0]!))
      );
    },
    plan(inputs, [{ shape, dtype }], { config, device }) {
      const g = geometryFor([...inputs.all, { shape, dtype }], config);
      const winograd = byWinograd(dtype, g) ? planWinograd(device, g, target as 'x' | 'y') : undefined;
      return { winograd, direct: plan(device, dtype, g), isPadded: g.isPadded };
    },
    calc(inputs, outputs, context) {
      const [{ winograd, direct, isPadded }, tools] = [context.plan, toolsOf(library, context)];
      const operands = byRole([...inputs.all, ...outputs.all].map(({ tensor }) => tensor));
      if (winograd?.(tools, operands)) return;
      direct(tools, operands);
      // The patches have zeros for the padding, which make NaN of an infinite factor. The portable kernel leaves them out.
      if (isPadded && target !== 'x' && !isFinite(tools, operands.w))
        tools.calc(Copy, tools.call(fn, inputs, context.config, { kernel: 'portable' }), outputs);
    },
  });
}

export const convolutionKernels = (library: Library): Kernel[] => FORMS.flatMap((form) => kernelsOf(library, form));
