import { Layout, bytesOf, isInexact, kernel, kindOf, realOf, reshaped } from '@opyard/core';
import type { ConfigOutput, DType, KernelContext, Tensor } from '@opyard/core';
import { add, addressOf, isInstruction, load, mul, op, prepare, select, sub } from '@opyard/cpu';
import type { CpuDevice, Expr, FunctionBuilder, Instruction } from '@opyard/cpu';
import { arrayOf } from '../../cpu-tensors.js';
import { Copy } from '../../elementwise/functions.js';
import { IN_PLACE } from '../../function-group.js';
import { around, positionsOf } from '../indices.js';
import { Scatter, updatesOf } from '../scatter.js';
import { spillOf } from './crowding.js';
import { ROW_WORK, moveRow, rowBytesOf, rowKindOf, type RowKind } from './rows.js';

type Combine = ConfigOutput<typeof Scatter.config>['combine'];
interface Variant {
  readonly kind: RowKind;
  readonly combine: Instruction | undefined;
  /** Whether several tasks share an outer index. */
  readonly shared: boolean;
  readonly spills: boolean;
}
type Around = ReturnType<typeof around>;
type Workspace = Pick<KernelContext, 'device' | 'empty'>;

/** With shorter rows, reading every index costs a thread about as much as the updates that it spares the others. */
const SHARED_ROW_BYTES = 32;
/** Neighbouring rows stay with one thread for about a page. */
const RUN_BYTES = 4096;
/** As a fraction of 2^32. Its multiples spread consecutive numbers most evenly. */
const GOLDEN_RATIO = 0x9e3779b9;

/** The one SIMD instruction that combines elements of a dtype, if there is one. */
function instructionOf(dtype: DType, combine: Combine): Instruction | undefined {
  const [kind, bytes] = [kindOf(dtype), bytesOf(realOf(dtype))];
  if (kind === 'bool') return combine === 'min' ? 'v128.and' : 'v128.or';
  if (kind === 'complex' && combine !== 'add') return undefined;
  const float = kind === 'float' || kind === 'complex';
  const sign = float || combine === 'add' ? '' : kind === 'int' ? '_s' : '_u';
  const name = `${float ? 'f' : 'i'}${8 * bytes}x${16 / bytes}.${combine}${sign}`;
  return isInstruction(name) ? name : undefined;
}

/**
 * A task owns some positions of one outer index, and applies their updates in order. They are runs from all along the
 * axis, because the common indices are often neighbours, as the first words of a vocabulary are.
 * With `spills`, the word `rows` points to the spare row of each update, if it has one.
 */
function emitScatter(fn: FunctionBuilder, { kind, combine, shared, spills }: Variant): void {
  const [rowBytes, count] = [rowBytesOf(fn, kind), fn.word('count')];
  fn.for(fn.from, fn.to, 1, (task) => {
    const [outer, part] = fn.unravel(task, [0, fn.word('parts')]);
    const stackOf = (name: string, rows: Expr) => fn.let(add(fn.word(name), mul(mul(outer!, rows), rowBytes)));
    const [y, updates] = [fn.let(add(fn.word('y'), mul(outer!, fn.word('outerBytes')))), stackOf('updates', count)];
    const spares = spills && stackOf('spares', fn.word('spareCount'));
    fn.for(0, count, 1, (k) => {
      const entryOf = (name: string) => fn.let(load('i32.load', add(fn.word(name), mul(k, 4))));
      const position = entryOf('positions');
      const hash = op('i32.shr_u', mul(op('i32.shr_u', position, fn.word('runBits')), GOLDEN_RATIO), 16);
      const owner = op('i32.shr_u', mul(hash, fn.word('parts')), 16);
      const apply = () => {
        let target = add(y, mul(position, fn.word('pitch')));
        if (spares) {
          const row = entryOf('rows');
          target = select(row, add(spares, mul(sub(row, 1), rowBytes)), target);
        }
        const update = add(updates, mul(k, rowBytes));
        moveRow(fn, kind, [update, target], combine && ((old: Expr, more: Expr) => op(combine, old, more)));
      };
      if (shared) fn.if(op('i32.eq', owner, part!), apply);
      else apply();
    });
  });
}

/** Prepares what applies `given` contiguous updates to `y`, from its layout around the axis. */
function planUpdates(device: CpuDevice, { shape, strides, dtype }: Layout, given: number, how: Combine) {
  const [outer, length, inner] = shape as Around;
  const [outerBytes, pitch] = strides.map((stride) => (stride * bytesOf(dtype)) >>> 0) as [number, number];
  const rowBytes = inner * bytesOf(dtype);
  const kind = rowKindOf(rowBytes);
  const combine = how === 'assign' ? undefined : instructionOf(dtype, how);
  const parts = rowBytes < SHARED_ROW_BYTES ? 1 : Math.ceil(device.threads / outer);
  const runBits = Math.floor(Math.log2(Math.max(1, Math.min(RUN_BYTES / rowBytes, length / parts / 8))));
  const launch = (count: number, spareCount = 0) =>
    prepare(device, {
      addresses: ['updates', 'positions', 'y', ...(spareCount > 0 ? ['rows', 'spares'] : [])],
      words: { outerBytes, pitch, count, rowBytes, parts, runBits, spareCount },
      tasks: outer * parts,
      work: outer * count * (ROW_WORK + rowBytes),
      emit: emitScatter,
      variant: { kind, combine, shared: parts > 1, spills: spareCount > 0 },
    });
  const usual = launch(given);
  const rounds = how === 'add' && isInexact(dtype);

  return function apply(updates: Tensor, positions: Tensor, y: Tensor, context: Workspace): void {
    const addresses = [updates, positions, y].map(addressOf);
    const spill = rounds && spillOf(positions, length, context);
    if (!spill) return (positions.size === given ? usual : launch(positions.size))(...addresses);
    const spares = context.empty([outer, spill.owners.size, inner], dtype);
    // Only -0 leaves every number as it is when it is added.
    arrayOf<Float64Array>(spares).fill(-0);
    launch(positions.size, spill.owners.size)(...addresses, addressOf(spill.rows), addressOf(spares));
    apply(spares, spill.owners, y, context);
  };
}

/** Scatter with the updates of a position applied in one order, whatever the number of threads. */
export const scatter = kernel(Scatter, 'cpu', {
  name: 'rows',
  handles: IN_PLACE,
  accepts: ([{ dtype }], { combine }) =>
    combine === 'assign' || Boolean(instructionOf(dtype, combine)) || `WebAssembly has no ${combine} of ${dtype}`,
  plan(inputs, outputs, { config, device }) {
    const { layout, shape, dtype } = outputs.at(0);
    const lengths = around(shape, config.axis);
    const view = reshaped(layout, lengths);
    const hasRows = view !== undefined && (lengths[2] === 1 || view.strides[2] === 1);
    const rows = hasRows ? view : new Layout(dtype, lengths);
    return {
      length: lengths[1],
      hasRows,
      apply: planUpdates(device as CpuDevice, rows, inputs.at(1).size, config.combine),
    };
  },
  calc(inputs, outputs, context) {
    const { plan, config, call, calc } = context;
    const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
    const positions = positionsOf(context, inputs.at(1), plan.length, 'int32');
    if (y.size === 0) return;
    const given = updatesOf(call, inputs, config.axis);
    const updates = given.layout.contiguous && !given.sharesStorage(y) ? given : call(Copy, [given])[0];
    const rows = plan.hasRows ? y : context.empty(y.shape, y.dtype);
    if (!x.sharesStorage(rows)) calc(Copy, [x], [rows]);
    plan.apply(updates, positions, rows, context);
    if (rows !== y) calc(Copy, [rows], [y]);
  },
});
