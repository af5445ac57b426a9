import { BufferArgs, Copy, OpyardError, Tensor, formatSpec } from '@opyard/core';
import type { Argument, Description, Runtime, Scalar } from '@opyard/core';
import { Subject, type Runner } from '@opyard/testing';
import type { Command } from 'commander';
import { collect } from './flags.js';
import { readCall, withInputs } from './inputs.js';
import { openRuntime } from './open-runtime.js';
import { medianTimes } from './timing.js';

interface Options {
  readonly shape?: string[];
  readonly inputDtype?: string;
  readonly device?: string[];
  readonly seconds: number;
  readonly json?: boolean;
}

/** A kernel's time, or why it has none. `chosen` marks the one that a call gets. */
type Row = { readonly device: string; readonly kernel: string } & (
  | { readonly chosen: boolean; readonly ms: number; readonly gbPerSecond: number; readonly ofCopy: number }
  | { readonly declined: string }
);

const COPY = 'a plain copy';

/** The inputs that `--shape` stands for. One shape serves all the required ones. */
function shapedInputs({ inputs, dtypes }: Description, { shape: shapes = [], inputDtype }: Options): string[] {
  const dtype = inputDtype ?? (dtypes && !dtypes.includes('float32') ? dtypes[0]! : 'float32');
  const count = Math.max(1, inputs.filter((name) => !name.endsWith('?')).length);
  const all = shapes.length === 1 ? Array<string>(count).fill(shapes[0]!) : shapes;
  return all.map((shape) => `${dtype}[${shape.replace(/^\[|\]$/g, '').replaceAll('x', ',')}]`);
}

/** A way to run a kernel again and again, or why it does not take the call. */
async function prepared({ rt, fn }: Subject, { device, pin }: Runner, args: Argument[], config: object) {
  const options = { device, kernel: pin };
  try {
    const outputs = rt.call(fn, args as never, config as never, options) as Tensor[];
    // A GPU reports a failure only when a result is read.
    await Promise.all(outputs.map((output) => output.read()));
    return { outputs, run: () => rt.calc(fn, args, outputs, config, options) };
  } catch (error) {
    if (error instanceof OpyardError && error.code === 'NO_KERNEL') return error;
    throw error;
  }
}

/** What the kernel itself said. The error also lists every other kernel, each passed over for the pinned one. */
function reasonOf({ reason }: OpyardError, { pin }: Runner): string {
  return reason.split(`'${pin}' declined: `)[1]?.split(/ '[^']*' declined: | It has: /)[0] ?? reason;
}

/** A copy that reads and writes this many bytes together. */
function copyOf(rt: Runtime, device: string, bytes: number): () => void {
  const shape = [Math.max(1, Math.round(bytes / 8))];
  const [from, to] = [rt.tensor(new Float32Array(shape[0]!).fill(1), { device }), rt.zeros(shape, { device })];
  return () => rt.calc(Copy, [from], [to]);
}

async function rowsOn(subject: Subject, device: string, args: Argument[], config: object, seconds: number) {
  const { rt, fn } = subject;
  const [ready, declined] = [[] as { runner: Runner; outputs: Tensor[]; run: () => void }[], [] as Row[]];
  for (const runner of subject.runners.filter((each) => each.device === device)) {
    const found = await prepared(subject, runner, args, config);
    if (found instanceof OpyardError)
      declined.push({ device, kernel: runner.kernel.name, declined: reasonOf(found, runner) });
    else ready.push({ runner, ...found });
  }
  if (ready.length === 0) return declined;
  const tensors = [...args, ...ready[0]!.outputs].filter((arg) => arg instanceof Tensor);
  const bytes = tensors.reduce((sum, { layout }) => sum + layout.bytes, 0);
  const times = await medianTimes(rt, [...ready.map(({ run }) => run), copyOf(rt, device, bytes)], seconds);
  const { kernel: chosen } = rt.dispatcher.resolve(fn, BufferArgs.from(args), undefined, config, { device }, device);
  const rows = times.map((ms, i) => {
    const kernel = ready[i]?.runner.kernel;
    const rates = { ms, gbPerSecond: bytes / ms / 1e6, ofCopy: times.at(-1)! / ms };
    return { device, kernel: kernel?.name ?? COPY, chosen: kernel === chosen, ...rates };
  });
  return [...rows.slice(0, -1).sort((a, b) => a.ms - b.ms), rows.at(-1)!, ...declined];
}

function tableOf(rows: readonly Row[]): string {
  const digits = (value: number) => String(Number(value.toPrecision(3)));
  const timed = rows.flatMap((row) =>
    'ms' in row
      ? [
          [
            row.device,
            row.kernel + (row.chosen ? ' *' : ''),
            digits(row.ms),
            digits(row.gbPerSecond),
            `${digits(100 * row.ofCopy)}%`,
          ],
        ]
      : [],
  );
  const table = [['device', 'kernel', 'ms', 'GB/s', 'of a copy'], ...timed];
  const widths = table[0]!.map((_, column) => Math.max(...table.map((row) => row[column]!.length)));
  const align = (cell: string, column: number) => cell[column < 2 ? 'padEnd' : 'padStart'](widths[column]!);
  return [
    ...table.map((row) => row.map(align).join('  ')),
    '* is the kernel that a call gets.',
    ...rows.flatMap((row) =>
      'declined' in row ? `'${row.kernel}' on ${row.device} was not timed: ${row.declined}` : [],
    ),
  ].join('\n');
}

async function bench(name: string, words: string[], options: Options, command: Command): Promise<void> {
  const { device: named, seconds, json } = options;
  const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', reason);
  if (!(seconds >= 0 && seconds <= 600)) throw refuse('--seconds is a number from 0 to 600.');
  await using rt = await openRuntime(command, named ? { devices: named } : {});
  const description = rt.describe(name);
  const { config, inputs, argumentsOn } = readCall(rt, description, words, command);
  const written = [...shapedInputs(description, options), ...inputs];
  if (written.length === 0 && description.inputs.some((each) => !each.endsWith('?')))
    throw refuse(`Give the inputs (${description.inputs.join(', ')}) by --shape 1024,1024, or as for call.`);
  if (!named)
    for (const [type, why] of Object.entries(rt.missingDevices)) console.error(`Not timed on the ${type}: ${why}`);

  using subject = new Subject(rt, name, [...new Set(named ?? rt.devices.map(({ type }) => type))]);
  const rows: Row[] = [];
  let shown: string[] = [];
  for (const device of subject.devices) {
    const args = await argumentsOn(device, written);
    shown = args.map((arg) => (arg instanceof Tensor ? formatSpec(arg) : `${arg as Scalar | null}`));
    rows.push(...(await rowsOn(subject, device, args, config, seconds)));
  }
  const call = `${name}(${shown.join(', ')})`;
  console.log(json ? JSON.stringify({ call, rows }, null, 2) : `${call}\n${tableOf(rows)}`);
  if (!rows.some((row) => 'ms' in row)) throw new OpyardError('NO_KERNEL', `No kernel takes ${call}.`);
}

/** `opyard bench` */
export default (program: Command) =>
  withInputs(program.command('bench'))
    .description('time each kernel of a Function on each device, beside a plain copy')
    .option('--shape <lengths>', 'the shape of every required input, or, repeated, of each in turn', collect)
    .option('--input-dtype <dtype>', 'the dtype of those inputs (default: float32)')
    .option('--device <type>', 'time only on this one; may be repeated', collect)
    .option('--seconds <count>', 'about how long to time on each device', Number, 1)
    .option('--json', 'print it as JSON')
    .action(bench);
