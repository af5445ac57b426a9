// Loading and storing four lanes of cells.
import { bytesOf, machineOfCell, type Cell } from '@opyard/core';
import { add, less, load, op, v128, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import type { Instruction } from '../wasm/opcodes.js';
import { LANES, isWide, laneNumbers, type Lanes } from './lanes.js';

const bitsOf = (cell: Cell) => 8 * bytesOf(cell);
const UNUSED = 0xff;

/** Spreads four narrow cells from the start of a vector over its lanes. */
function widen(fn: FunctionBuilder, cell: Cell, packed: Expr): Expr {
  if (cell === 'uint8') {
    const spread = fn.hoist('spread bytes', () =>
      v128(Uint8Array.from({ length: 16 }, (_, i) => (i % 4 ? UNUSED : i / 4))),
    );
    return op('i8x16.swizzle', packed, spread);
  }
  if (cell === 'int8') return op('i32x4.extend_low_i16x8_s', op('i16x8.extend_low_i8x16_s', packed));
  return bytesOf(cell) === 2 ? op(`i32x4.extend_low_i16x8_${cell === 'int16' ? 's' : 'u'}`, packed) : packed;
}

/** Four cells that follow each other. */
export function loadDense(fn: FunctionBuilder, cell: Cell, address: Expr, offset = 0): Lanes {
  if (bytesOf(cell) === 8) return [load('v128.load', address, offset), load('v128.load', address, offset + 16)];
  if (bytesOf(cell) === 1) return [widen(fn, cell, load('v128.load32_zero', address, offset))];
  return [
    load(cell === 'int16' ? 'v128.load16x4_s' : cell === 'uint16' ? 'v128.load16x4_u' : 'v128.load', address, offset),
  ];
}

/** The first `count` of four 32-bit cells that follow each other. The spare lanes repeat the last of those. */
export function loadFirst(fn: FunctionBuilder, address: Expr, count: Expr): Expr {
  const lanes = op('i32x4.min_u', laneNumbers(fn), op('i32x4.splat', add(count, -1)));
  const bytes = op('i32x4.add', op('i32x4.mul', lanes, op('i32x4.splat', 0x04040404)), op('i32x4.splat', 0x03020100));
  return op('i8x16.swizzle', load('v128.load', address), bytes);
}

/** One cell in every lane. */
export function loadSplat(fn: FunctionBuilder, cell: Cell, address: Expr, offset = 0): Lanes {
  const value = widen(fn, cell, load(`v128.load${bitsOf(cell)}_splat` as Instruction, address, offset));
  return isWide(machineOfCell(cell)) ? [value, value] : [value];
}

/** A cell from each of four addresses. */
export function gather(fn: FunctionBuilder, cell: Cell, addresses: readonly Expr[]): Lanes {
  const bits = bitsOf(cell);
  return (bits === 64 ? [addresses.slice(0, 2), addresses.slice(2)] : [addresses]).map(([first, ...rest]) => {
    const start = load(`v128.load${bits}_${bits < 32 ? 'splat' : 'zero'}` as Instruction, first!);
    return widen(
      fn,
      cell,
      rest.reduce(
        (built, address, i) => load(`v128.load${bits}_lane` as Instruction, address, 0, [built, i + 1]),
        start,
      ),
    );
  });
}

/** Stores four lanes in cells that follow each other. */
export function storeDense(fn: FunctionBuilder, cell: Cell, value: Lanes, address: Expr, offset = 0): void {
  const bytes = bytesOf(cell);
  if (bytes >= 4) return value.forEach((each, i) => fn.store('v128.store', address, each, offset + 16 * i));
  const lowBytes = (_: unknown, i: number) => (i < LANES * bytes ? 4 * Math.floor(i / bytes) + (i % bytes) : UNUSED);
  const packed = op(
    'i8x16.swizzle',
    value[0]!,
    fn.hoist(`pack ${bytes}`, () => v128(Uint8Array.from({ length: 16 }, lowBytes))),
  );
  fn.store(bytes === 1 ? 'v128.store32_lane' : 'v128.store64_lane', address, packed, offset, 0);
}

/** Stores one lane. */
export function storeLane(fn: FunctionBuilder, cell: Cell, value: Lanes, lane: number, address: Expr): void {
  const name = `v128.store${bitsOf(cell)}_lane` as Instruction;
  if (value.length === 2) fn.store(name, address, value[lane >> 1]!, 0, lane & 1);
  else fn.store(name, address, value[0]!, 0, (lane * 4) / bytesOf(cell));
}

/** Stores the first lanes, one at each address. */
export function scatter(fn: FunctionBuilder, cell: Cell, value: Lanes, addresses: readonly Expr[]): void {
  addresses.forEach((address, lane) => storeLane(fn, cell, value, lane, address));
}

/** Stores the first `count` lanes, at least one, in cells that follow each other. */
export function storeFirst(fn: FunctionBuilder, cell: Cell, value: Lanes, address: Expr, count: Expr): void {
  const store = (lane: number) => storeLane(fn, cell, value, lane, add(address, lane * bytesOf(cell)));
  store(0);
  for (const lane of [1, 2, 3]) fn.if(less(lane, count), () => store(lane));
}
