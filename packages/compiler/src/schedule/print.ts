import { POSITION, type Loop, type Operand, type TeamLoop } from './loop.js';
import type { Schedule } from './map-schedule.js';

function operandLine({ role, slot, cell, offset, strides, step }: Operand, folds: boolean): string {
  const where = slot === POSITION ? 'index' : `${cell} in slot ${slot}`;
  return `  ${role} ${where}: from ${offset}, strides [${strides.join(', ')}]${folds ? `, step ${step}` : ''}`;
}

function loopLines(loop: Loop | TeamLoop): string[] {
  if (loop.kind === 'team') {
    const banks = loop.banks.flatMap(({ memory, words, perThread }) =>
      words ? `  ${4 * words} ${memory} bytes for each ${perThread ? 'thread' : 'team'}` : [],
    );
    return [
      `teams of ${loop.threads} over [${loop.shape.join(', ')}]`,
      ...loop.operands.map((operand) => operandLine(operand, false)),
      ...banks,
    ];
  }
  const along = loop.kind === 'map' ? '' : `, along ${loop.length} in segments of ${loop.segment}`;
  const lookups = loop.kind === 'map' ? loop.lookups : [];
  return [
    `${loop.kind} over [${loop.shape.join(', ')}]${along}`,
    ...loop.operands.map((operand) => operandLine(operand, loop.kind !== 'map')),
    ...lookups.map(({ slot, cell, extent }) => `  reads ${cell} in slot ${slot}: anywhere in ${extent.join(' to ')}`),
  ];
}

/** The loops of a call, as text. Slots number its inputs, then its outputs, then its scratch. */
export function printSchedule({ loops, scratch }: Schedule): string {
  return [...scratch.map((bytes) => `scratch of ${bytes} bytes`), ...loops.flatMap(loopLines)].join('\n');
}
