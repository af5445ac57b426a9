// A device whose teams have many threads, as a GPU's do, but are interpreted. It sees what a GPU shows only by bad luck:
// a race between threads, a barrier that some do not reach, and an access out of bounds.
import { definePlugin, sizeOf } from 'opyard';
import { POSITION, primitiveKernels, statementsOf, storageArrayOf, teamKernels } from 'opyard/device';
import { threadOf } from '../../../examples/plugins/tracing-device/interpreter.js';
import { TracingDevice, backendOf as tracing } from '../../../examples/plugins/tracing-device/plugin.js';

const isMeeting = ({ op }) => op === 'barrier' || op === 'shuffle';
const MANY = -1;
const JUNK = 0xdeadbeef;
const junkOf = (Cells) => new Cells(Uint32Array.of(JUNK, JUNK).buffer)[0];

/** A bank, which knows who has read and who has written each word between any two barriers. */
class Bank {
  #spans = [];
  /** Whether some thread has read what another was free to write at the same time. */
  isContested = false;

  constructor({ words, access, perThread }) {
    [this.words, this.isWatched] = [new Uint32Array(words), !perThread && access !== 'atomic'];
    this.restart();
  }

  restart() {
    this.words.fill(JUNK);
    this.barriers = 0;
  }

  /** Notes an access, and tells whether it is safe from the other threads' writes. */
  touch(thread, word, writes) {
    const { readers, writers } = (this.#spans[this.barriers] ??= { readers: new Map(), writers: new Map() });
    const isOther = (who) => who !== undefined && who !== thread;
    const [isWritten, isRead] = [isOther(writers.get(word)), isOther(readers.get(word))];
    if (writes && isWritten) throw new Error(`Two threads write word ${word} of a bank with no barrier between.`);
    if (writes) writers.set(word, thread);
    else readers.set(word, isRead ? MANY : thread);
    this.isContested ||= writes ? isRead : isWritten;
    return !isWritten;
  }
}

/** An array's cells, the place of its first, the indices that it may be given, and any bank that threads share it in. */
function arrayOf(array, loop, memories, starts, banks) {
  const Cells = storageArrayOf(array.cell);
  if ('bank' in array) {
    const bank = banks[array.bank];
    const [cells, width] = [new Cells(bank.words.buffer), Cells.BYTES_PER_ELEMENT / 4];
    const start = array.start / width;
    return { cells, start, width, range: [0, cells.length - start - 1], bank: bank.isWatched && bank };
  }
  const [{ slot, reach, extent = [0, Infinity] }, start] = [loop.operands[array.operand], starts[array.operand]];
  const range = [Math.max(reach[0], extent[0] - start), Math.min(reach[1], extent[1] - start)];
  return { cells: new Cells(memories[slot]), start, range };
}

function accessOf(arrays, thread) {
  function isSafe({ start, range, bank, width }, index, writes) {
    if (!(index >= range[0] && index <= range[1]))
      throw new Error(`Index ${index} is outside of ${range.join(' to ')}.`);
    const word = (start + index) * width;
    return !bank || (bank.touch(thread, word, writes) && (width === 1 || bank.touch(thread, word + 1, writes)));
  }
  return {
    load(number, index) {
      const { cells, start } = arrays[number];
      return isSafe(arrays[number], index, false) ? cells[start + index] : junkOf(cells.constructor);
    },
    store(number, index, value) {
      const { cells, start } = arrays[number];
      if (isSafe(arrays[number], index, true)) cells[start + index] = value;
    },
  };
}

/** Runs a block on all threads: each by itself, up to the next statement at or in which they meet. */
function together(block, threads, banks, meeting) {
  function agreed(condition) {
    if (threads.some(({ get }) => get(condition) !== threads[0].get(condition)))
      throw new Error('Only some threads of a team reach a barrier or a shuffle.');
    return threads[0].get(condition);
  }
  const run = (inner) => together(inner, threads, banks, meeting);
  for (const statement of block) {
    const { op, condition, head, body, to, from, mask } = statement;
    if (!meeting.has(statement)) for (const thread of threads) thread.run([statement]);
    else if (op === 'if') run(agreed(condition) ? statement.yes : statement.no);
    else if (op === 'loop') for (run(head); agreed(condition); run(head)) run(body);
    else if (op === 'shuffle') threads.forEach(({ set }, i) => set(to, threads[i ^ mask].get(from)));
    else for (const bank of banks) bank.barriers++;
  }
}

function runTeams(loop, memories, parameters) {
  const { shape, operands, routine } = loop;
  const meeting = new Set(statementsOf(routine.body).filter((each) => statementsOf([each]).some(isMeeting)));
  const call = { parameters, checks: loop.program.checks, count() {} };
  for (let point = 0; point < sizeOf(shape); point++) {
    const index = shape.map((length, axis) => Math.floor(point / sizeOf(shape.slice(axis + 1))) % length);
    const starts = operands.map(({ offset, strides }) =>
      index.reduce((sum, i, axis) => sum + i * strides[axis], offset),
    );
    const positions = starts.filter((_, i) => operands[i].slot === POSITION);
    const shared = loop.banks.map((bank) => new Bank(bank));
    const team = () =>
      Array.from({ length: loop.threads }, (_, thread) => {
        const banks = loop.banks.map((bank, i) => (bank.perThread ? new Bank(bank) : shared[i]));
        const arrays = loop.arrays.map((array) => array && arrayOf(array, loop, memories, starts, banks));
        return threadOf(routine, [thread, ...loop.words, ...positions], { ...call, ...accessOf(arrays, thread) });
      });
    together(routine.body, team(), shared, meeting);
    if (!shared.some((bank) => bank.isContested)) continue;
    // A thread past a tile's edge may read such a word and drop it. So the team runs again, and those reads give junk.
    for (const bank of shared) bank.restart();
    together(routine.body, team(), shared, meeting);
  }
}

/** The plug-in of the device type 'watchful', with some of a TeamBackend's `teams`. `spoil` may change each team loop. */
export function watchfulDevice(teams, spoil = (loop) => loop) {
  const backendOf = (device) => ({
    ...tracing(device),
    teams: { lanes: false, ...teams },
    compile: (loop) =>
      loop.kind === 'team' ? (...args) => runTeams(spoil(loop), ...args) : tracing(device).compile(loop),
  });
  return definePlugin({
    name: 'watchful-device',
    devices: {
      watchful: () => Object.assign(new TracingDevice(), { info: { type: 'watchful', name: 'An interpreter' } }),
    },
    kernels: [primitiveKernels, teamKernels].flatMap((kernelsOf) => kernelsOf('watchful', 'interpreter', backendOf)),
  });
}
