import {
  TileCode,
  printProgram,
  printSchedule,
  printTree,
  scheduleBlocks,
  scheduleRows,
  scheduleTally,
} from '@opyard/compiler';
import type { Call, CallShape, CheckedTiles, TeamBackend, TeamSchedule } from '@opyard/compiler';
import type { Device } from '../contract/device.js';
import type { Kernel } from '../contract/kernel.js';
import { optionsFor, primitiveOn, type Settings } from './device-kernels.js';
import { PrimitivePlan } from './plan.js';
import { Accumulate, Tiles, Vectorize, blocksOf, rowsOf, tallyOf } from './tile-declarations.js';

function planOf(
  { code, call }: { code: CheckedTiles; call: CallShape },
  given: Call,
  config: Settings,
  backend: TeamBackend,
  scheduleOf: (placed: Call, code: TileCode) => TeamSchedule,
): PrimitivePlan {
  // A plan outlives the call's tensors, so it keeps only their layouts.
  const bare = (args: Call['inputs']) =>
    args.map(({ layout, allocation }) => ({ layout, allocation: allocation && true }));
  const [placed, options] = [{ inputs: bare(given.inputs), outputs: bare(given.outputs) }, optionsFor(config, backend)];
  const schedule = scheduleOf(placed, new TileCode(code, call, options));
  const stages = () => ({
    tree: printTree(code.tree),
    lowered: printProgram(scheduleOf(placed, new TileCode(code, call, { ...options, unoptimised: true })).program),
    optimised: printProgram(schedule.program),
    schedule: printSchedule(schedule),
  });
  return new PrimitivePlan(schedule, stages, backend);
}

const rows =
  (found: ReturnType<typeof rowsOf>, { teams }: TeamBackend) =>
  (placed: Call, code: TileCode) =>
    scheduleRows(placed, code, found.batch, found.ranks, teams);
const blocks =
  ({ tiles }: ReturnType<typeof blocksOf>, { teams }: TeamBackend) =>
  (placed: Call, code: TileCode) =>
    scheduleBlocks(placed, code, tiles, teams);
const tally =
  ({ points }: ReturnType<typeof tallyOf>, combine: 'add' | 'min' | 'max', { teams }: TeamBackend) =>
  (placed: Call, code: TileCode) =>
    scheduleTally(placed, code, points, combine, teams);

/** The kernels of Vectorize, Tiles and Accumulate for a device type, given how its devices compile loops and teams. */
export function teamKernels(type: string, name: string, backendOf: (device: Device) => TeamBackend<never>): Kernel[] {
  const primitive = primitiveOn(type, name, backendOf as (device: Device) => TeamBackend);
  return [
    primitive(Vectorize, {}, ({ inputs, placed }, config, backend) => {
      const found = rowsOf(inputs, config);
      return planOf(found, placed, config, backend, rows(found, backend));
    }),
    primitive(Tiles, {}, ({ inputs, placed }, config, backend) => {
      const found = blocksOf(inputs, config);
      return planOf(found, placed, config, backend, blocks(found, backend));
    }),
    primitive(Accumulate, {}, ({ inputs, placed }, config, backend) => {
      const found = tallyOf(inputs, config);
      return planOf(found, placed, config, backend, tally(found, config.combine, backend));
    }),
  ];
}
