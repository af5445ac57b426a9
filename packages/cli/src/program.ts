import { Command } from 'commander';
import bench from './bench.js';
import call from './call.js';
import check from './check.js';
import convert from './convert.js';
import describe from './describe.js';
import devices from './devices.js';
import explain from './explain.js';
import { collect } from './flags.js';
import inspect from './inspect.js';
import list from './list.js';
import create from './new.js';
import type { CreateRuntime } from './open-runtime.js';
import run from './run.js';
import trial from './trial.js';
import worker from './worker.js';

/** The `opyard` command. Each subcommand is a file that adds itself to it. */
export function createProgram(createRuntime: CreateRuntime, version: string): Command {
  const program = new Command('opyard')
    .description('Calls numeric Functions by name, on the CPU or the GPU.')
    .version(version)
    .setOptionValue('createRuntime', createRuntime)
    .option('--plugin <module>', 'load a plug-in from a file or an installed package; may be repeated', collect)
    .option('--threads <count>', 'the most CPU threads to use', Number)
    .option('--native', "multiply, convolve and decompose on the CPU with the system's BLAS and LAPACK")
    .configureHelp({ showGlobalOptions: true });
  for (const add of [
    devices,
    list,
    describe,
    call,
    run,
    inspect,
    convert,
    create,
    check,
    explain,
    bench,
    worker,
    trial,
  ])
    add(program);
  return program;
}
