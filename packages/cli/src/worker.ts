import type { Command } from 'commander';
import { collect } from './flags.js';
import { openRuntime } from './open-runtime.js';

interface Options {
  readonly queue: string;
  readonly root: string[];
  readonly device: string;
  readonly memory?: string;
  readonly lease?: number;
}

/** A task's words come from another machine, and must not steer the terminal. */
const log = (line: string) => console.error(line.replace(/[^\P{Cc}\n]/gu, '?'));

async function work({ queue, root: roots, device, memory, lease }: Options, command: Command): Promise<void> {
  const { startWorker } = await import('@opyard/chunked');
  await using rt = await openRuntime(command, { devices: [...new Set(['cpu', device])] });
  const worker = await startWorker(rt, { queue, roots, device, memory, lease, log });
  // The same signal again ends the process at once, and its tasks go to other workers.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void worker.close());
  console.log(`Worker ${worker.name} is ready, on ${device}, for tasks from ${worker.queue}`);
  await worker.closed;
  console.log(`Worker ${worker.name} has stopped, after ${worker.done} task(s).`);
}

/** `opyard worker` */
export default (program: Command) =>
  program
    .command('worker')
    .description('do the tasks of jobs on Zarr arrays, from a queue, until it is stopped')
    .requiredOption('--queue <url>', 'a Valkey or Redis server: redis://host:port, or rediss:// for TLS')
    .requiredOption('--root <place>', 'a folder or URL that tasks may touch; may be repeated', collect)
    .option('--device <type>', 'where it computes', 'cpu')
    .option('--memory <size>', "a bound of its own, beside each job's, such as 2GiB")
    .option('--lease <seconds>', 'how long it may be silent before its tasks go to others (default: 10)', Number)
    .action(work);
