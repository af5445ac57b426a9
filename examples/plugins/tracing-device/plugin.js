// A third device type, 'trace'. It interprets the IR and records what each loop computes. A device provides memory
// and a way to run loops; that gives it the seven primitives, and so every portable kernel.
import { definePlugin, sizeOf } from 'opyard';
import { POSITION, operandsWith, primitiveKernels, storageArrayOf, teamKernels } from 'opyard/device';
import { interpret } from './interpreter.js';

export class TracingDevice {
  info = { type: 'trace', name: 'An interpreter of the IR' };
  alignment = 1;
  /** `{ kind, shape, counts }` for each loop that has run, where `counts` says how often each opcode did. */
  trace = [];

  /** Whole 8-byte words, so that an array of any cell can lie over the memory. */
  allocate = (bytes) => new ArrayBuffer(8 * Math.ceil(bytes / 8));
  /** The garbage collector does it. */
  free() {}
  clear = (memory) => void new Uint8Array(memory).fill(0);
  write = (memory, byteOffset, bytes) => new Uint8Array(memory).set(bytes, byteOffset);
  read = async (memory, byteOffset, into) => into.set(new Uint8Array(memory, byteOffset, into.length));
}

function runLoop(device, loop, memories, parameters) {
  const counts = {};
  device.trace.push({ kind: loop.kind, shape: loop.shape, counts });
  const cellsOf = ({ slot, cell }) => (slot === POSITION ? undefined : new (storageArrayOf(cell))(memories[slot]));
  const lookups = new Map(loop.lookups?.map((each) => [each.input, { ...each, cells: cellsOf(each) }]));
  const call = {
    parameters,
    checks: loop.program.checks,
    read: (input, index) => lookups.get(input).cells[lookups.get(input).offset + index],
    count: (opcode) => (counts[opcode] = (counts[opcode] ?? 0) + 1),
  };
  const run = (routine, inputs) => interpret(routine, inputs, call);

  const operands = loop.operands.map((each) => ({ ...each, cells: cellsOf(each) }));
  const [inputs, outputs] = [operandsWith('input', operands), operandsWith('output', operands)];
  for (let point = 0; point < sizeOf(loop.shape); point++) {
    const index = loop.shape.map((length, axis) => Math.floor(point / sizeOf(loop.shape.slice(axis + 1))) % length);
    const address = ({ offset, strides, step }, k) =>
      index.reduce((sum, i, axis) => sum + i * strides[axis], offset + k * step);
    const load = (k) => inputs.map((each) => (each.cells ? each.cells[address(each, k)] : address(each, k)));
    const store = (k, values) => outputs.forEach((each, i) => (each.cells[address(each, k)] = values[i]));
    if (loop.kind === 'map') store(0, run(loop.routine, load(0)));
    else if (loop.kind === 'team')
      team(
        loop,
        call,
        operands.map((each) => ({ ...each, start: address(each, 0) })),
      );
    else fold(loop, run, load, store);
  }
}

/** The backend asks for whole axes, so a fold has one segment, and no carry from an earlier one. */
function fold(loop, run, load, store) {
  let total = loop.identity && run(loop.identity, []);
  for (let k = 0; k < loop.length; k++) {
    const [before, element] = [total, run(loop.load, load(k))];
    total = before ? run(loop.combine, [...before, ...element]) : element;
    if (loop.kind === 'scan') store(k, run(loop.store, loop.identity ? before : total));
  }
  if (loop.kind === 'reduce') store(0, run(loop.store, total));
}

/** Each array of a team is an operand's cells from its address at this point on, or a part of one of the team's banks. */
function team(loop, call, operands) {
  const banks = loop.banks.map(({ words }) => new ArrayBuffer(4 * words));
  const inBank = ({ cell, bank, start }) => ({ cells: new (storageArrayOf(cell))(banks[bank], 4 * start), start: 0 });
  const arrays = loop.arrays.map((each) => each && ('bank' in each ? inBank(each) : operands[each.operand]));
  const positions = operands.filter(({ slot }) => slot === POSITION).map(({ start }) => start);
  interpret(loop.routine, [0, ...loop.words, ...positions], {
    ...call,
    load: (array, index) => arrays[array].cells[arrays[array].start + index],
    store: (array, index, value) => (arrays[array].cells[arrays[array].start + index] = value),
  });
}

/** `teams` is what makes a LoopBackend a TeamBackend. Here each team is one thread. */
export const backendOf = (device) => ({
  teams: { threads: 1, lanes: false, shuffle: 1, sharedBytes: 0 },
  segment: (loop) => loop.length,
  compile: (loop) => (memories, parameters) => runLoop(device, loop, memories, parameters),
});

export default definePlugin({
  name: 'tracing-device',
  devices: { trace: () => new TracingDevice() },
  kernels: [primitiveKernels, teamKernels].flatMap((kernelsOf) => kernelsOf('trace', 'interpreter', backendOf)),
});
