// Code is generated from a plan's outline alone, and cached by it. So it cannot depend on anything that its key lacks.
import { POSITION, type Loop, type Operand } from '@opyard/core';
import { isPacked, type Axis } from './cursor.js';
import type { Plan } from './plan.js';

/** Stands for a size that the code reads from its words. As a stride it is neither 0 nor 1, so it gets general code. */
const UNKNOWN = NaN;

/** A plan without its sizes and addresses. Of the strides, it tells which are 0 or 1 along the axes that lanes lie on. */
export function outlineOf(plan: Plan): Plan {
  const { loop, strategy, viaScratch } = plan;
  const last = loop.shape.length - 1;
  const down = loop.kind === 'map' ? last - 1 : 'step';
  const packed = strategy === 'packed';
  const axes: Axis[] = strategy === 'along' ? [down] : packed || viaScratch.length > 0 ? [down, last] : [last];
  const strideAlong = (axis: Axis, stride: number) =>
    axes.includes(axis) && (stride === 0 || stride === 1) ? stride : UNKNOWN;
  const operands = loop.operands.map((operand): Operand => {
    const isRow = packed && isPacked(operand, loop);
    return {
      role: operand.role,
      cell: operand.cell,
      slot: operand.slot === POSITION ? POSITION : UNKNOWN,
      offset: UNKNOWN,
      strides: operand.strides.map((stride, axis) => (isRow && axis === down ? stride : strideAlong(axis, stride))),
      step: strideAlong('step', operand.step),
    };
  });
  // Packed rows are unrolled to their length.
  const shape = loop.shape.map((length, axis) => (packed && axis === last ? length : UNKNOWN));
  const outline: Loop =
    loop.kind === 'map'
      ? {
          ...loop,
          shape,
          operands,
          lookups: loop.lookups.map((each) => ({
            ...each,
            slot: UNKNOWN,
            offset: UNKNOWN,
            extent: [UNKNOWN, UNKNOWN],
          })),
        }
      : { ...loop, shape, operands, length: UNKNOWN, segment: UNKNOWN };
  return { ...plan, loop: outline, tile: [], sweep: UNKNOWN, work: UNKNOWN };
}

/** A loop's own `key` stands for these. */
const ROUTINES = new Set(['program', 'routine', 'load', 'combine', 'store', 'identity']);

/** All of an outline, or of a part of one, as short text. Every new signature of a call pays for this. */
export function summaryOf(part: object): string {
  if (Array.isArray(part)) return `[${typeof part[0] === 'object' ? part.map(summaryOf).join() : part.join()}]`;
  let text = '{';
  for (const name in part) {
    const value = (part as Record<string, unknown>)[name];
    if (Number.isNaN(value) || ROUTINES.has(name)) continue;
    text += `${name}:${typeof value === 'object' && value ? summaryOf(value) : String(value)} `;
  }
  return `${text}}`;
}
