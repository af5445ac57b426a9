// The statements of a team's routine, on four lanes. The lanes are the threads of one team, or four teams of one.
import { bytesOf, machineOfCell, type Address, type Cell, type TeamStatement } from '@opyard/core';
import { add, lane, load, mul, op, select, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import type { Instruction } from '../wasm/opcodes.js';
import { gather, loadDense, loadSplat, storeDense, storeLane } from './cells.js';
import type { Value } from './hints.js';
import { EACH_LANE, LANES, extract, inLocals, pick, vector, vectorShapeOf, type Lanes } from './lanes.js';
import { emitRead } from './reads.js';
import type { Registers } from './registers.js';

/** Where an array starts. */
export type Place = { readonly cell: Cell } &
  /** For all lanes. */
  (
    | { readonly lanes: 'same'; readonly address: Expr }
    /** For the first lane, with the others' cells after its own. With `woven`, so is each cell that follows. */
    | { readonly lanes: 'beside' | 'woven'; readonly address: Expr }
    | { readonly lanes: 'apart'; readonly addresses: readonly Expr[] }
  );

/** The cells that one statement moves. `dense` is there if they follow each other, and `single` if they are one. */
interface Cells {
  readonly cell: Cell;
  readonly offset: number;
  readonly dense?: Expr;
  readonly single?: Expr;
  readonly each: () => Expr[];
}

/** Emits loads, stores, updates and shuffles. */
export class ArrayEmitter {
  constructor(
    private readonly fn: FunctionBuilder,
    private readonly places: readonly (Place | undefined)[],
  ) {}

  /** Whether lanes that load at one index may get different cells. */
  differs({ array }: Address): boolean {
    return this.places[array]!.lanes !== 'same';
  }

  /** `mask` has the lanes that are running, unless all are. */
  emit(statement: TeamStatement, registers: Registers, mask: Expr | undefined): void {
    if (statement.op === 'barrier') return;
    if (statement.op === 'shuffle') {
      const [lanes] = registers.get(statement.from).groups as [Lanes];
      return registers.set(statement.to, () =>
        pick(lanes, lanes, EACH_LANE.map((each) => each ^ statement.mask) as [number, number, number, number]),
      );
    }
    const index = registers.get(statement.index);
    if (statement.op === 'load')
      return this.#load(statement, index, mask, (lanes) => registers.set(statement.results[0]!, () => lanes));
    const cells = this.#cellsOf(statement, index);
    const [value] = registers.get(statement.op === 'store' ? statement.args[0]! : statement.from).groups as [Lanes];
    if (statement.op === 'store') return this.#store(cells, value, mask);
    const old = this.#update(cells, statement.opcode, value, mask);
    registers.set(statement.to, () => old);
  }

  #cellsOf({ array, offset, byThread }: Address, index: Value, mask?: Expr): Cells {
    const place = this.places[array]!;
    const { cell, lanes } = place;
    const bytes = bytesOf(cell);
    const scale = lanes === 'woven' ? LANES * bytes : bytes;
    const gap = byThread || lanes === 'beside' || lanes === 'woven' ? bytes : 0;
    const each = () => {
      // A lane that is not running may have any index.
      const indices = index.scalar
        ? []
        : inLocals(this.fn, mask ? [op('v128.and', index.groups[0]![0]!, mask)] : index.groups[0]!);
      const step = index.scalar && this.fn.let(mul(index.scalar, scale));
      const start = (i: number) => (lanes === 'apart' ? place.addresses[i]! : place.address);
      return EACH_LANE.map((i) =>
        add(add(start(i), step ?? mul(extract('int32', indices, i), scale)), gap * i + offset * scale),
      );
    };
    const first = lanes !== 'apart' && index.scalar && add(place.address, mul(index.scalar, scale));
    return { cell, each, offset: offset * scale, ...(first && (gap ? { dense: first } : { single: first })) };
  }

  #load(address: Address, index: Value, mask: Expr | undefined, give: (lanes: Lanes) => void): void {
    const [{ fn }, place] = [this, this.places[address.array]!];
    const { cell, offset, dense, single, each } = this.#cellsOf(address, index, mask);
    if (dense) return give(loadDense(fn, cell, dense, offset));
    if (single) return give(loadSplat(fn, cell, single, offset));
    if (place.lanes !== 'same' || address.byThread || !index.ramp) return give(gather(fn, cell, each()));
    const at = (number: Expr) => add(add(place.address, mul(number, bytesOf(cell))), offset);
    emitRead(fn, { address: at, cell, index, guard: undefined, addresses: each }, (_, lanes) => give(lanes));
  }

  /** Emits `body` for each lane that is running. */
  #inTurn(mask: Expr | undefined, body: (lane: number) => void): void {
    const bits = mask && this.fn.let(op('i32x4.bitmask', mask));
    for (const i of EACH_LANE) {
      if (bits) this.fn.if(op('i32.and', bits, 1 << i), () => body(i));
      else body(i);
    }
  }

  #store({ cell, offset, dense, single, each }: Cells, value: Lanes, mask: Expr | undefined): void {
    const { fn } = this;
    const apart = (addresses = each()) => this.#inTurn(mask, (i) => storeLane(fn, cell, value, i, addresses[i]!));
    if (single && !mask) return storeLane(fn, cell, value, 0, add(single, offset));
    if (!dense) return apart();
    const together = () => storeDense(fn, cell, value, dense, offset);
    return mask ? fn.if(op('i32x4.all_true', mask), together, apart) : together();
  }

  #update({ cell, each }: Cells, opcode: 'add' | 'max', value: Lanes, mask: Expr | undefined): Lanes {
    const { fn } = this;
    const type = machineOfCell(cell);
    const scalar = (name: string) => `${vectorShapeOf(type).slice(0, 3)}.${name}` as Instruction;
    const [addresses, old] = [each(), inLocals(fn, value)];
    this.#inTurn(mask, (i) => {
      const address = fn.let(addresses[i]!);
      const [was, given] = [fn.let(load(scalar('load'), address)), fn.let(extract(type, value, i))];
      fn.store(
        scalar('store'),
        address,
        opcode === 'add' ? op(scalar('add'), was, given) : select(op(scalar('lt_u'), was, given), given, was),
      );
      const perVector = LANES / old.length;
      const own = old[Math.floor(i / perVector)]!;
      fn.set(own, lane(vector(type, 'replace_lane'), i % perVector, own, was));
    });
    return old;
  }
}
