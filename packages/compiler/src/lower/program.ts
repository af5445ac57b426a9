// The IR of the primitives: routines that a device runs inside its loops.
import { partsOf, type DType } from '../dtype/table.js';
import { machineOfCell, statementsOf, type Cell, type Register, type Routine, type Term } from '../ir/ir.js';
import { printRoutine } from '../ir/print.js';
import type { Guards } from '../ranges/guards.js';
import type { ElementwiseTree, FoldTree, Origin } from '../tree/program.js';
import type { Lambda } from '../tree/tree.js';
import { convertParts, type Parts } from './conversion.js';
import { Lowering } from './lowering.js';
import type { Report } from './reports.js';
import { cellOf, decode, encode, machineOf } from './representation.js';
import { Unit, type Parameter } from './unit.js';

/** What one input of a routine is fed with: a part of an element, or the position along an axis. */
export type Feed =
  | { readonly from: 'input' | 'output'; readonly index: number; readonly part: number }
  | { readonly from: 'position'; readonly index: number };

/** A routine that starts from the call's arguments. It lists only those that it reads. */
export interface FedRoutine extends Routine {
  readonly feeds: readonly Feed[];
}

/** What the routines of one primitive call share. */
export interface Program {
  /** Unique in this process, for devices to key their compiled code by. */
  readonly id: number;
  readonly parameters: readonly Parameter[];
  /** The messages of the `check`s. */
  readonly checks: readonly string[];
  /** The lines of the `report`s. */
  readonly reports: readonly Report[];
  /** The dtype of each output. The last routine gives their cells, part by part. */
  readonly dtypes: readonly DType[];
}

/** The one routine of a Map or a Generate. */
export interface ElementwiseProgram extends Program {
  readonly routine: FedRoutine;
}

/** The routines of a reduction or a scan. Between them passes the accumulator, as a list of cells. */
export interface FoldProgram extends Program {
  readonly accumulator: readonly Cell[];
  readonly load: FedRoutine;
  /** From the earlier accumulator, then the later one. */
  readonly combine: Routine;
  /** From the accumulator, then what it is fed with. */
  readonly store: FedRoutine;
  readonly identity: Routine | undefined;
}

let nextId = 0;

/** A new program. A device prepares for failures only if it has messages, so it keeps none if no check is left. */
export function programOf(
  { parameters, checks, reports }: Unit,
  dtypes: readonly DType[],
  routines: readonly Routine[],
): Program {
  const canFail = checks.length > 0 && routines.some(({ body }) => statementsOf(body).some(({ op }) => op === 'check'));
  return { id: nextId++, parameters, checks: canFail ? checks : [], reports, dtypes };
}

/** The inputs that an accumulator gives a routine, and the arguments that they make. */
interface Handed {
  readonly cells: readonly Register[];
  readonly args: () => Parts[];
}

function fedRoutine(
  lowering: Lowering,
  lambda: Lambda,
  origins: readonly Origin[],
  finish: (results: Parts[]) => Term[],
  first: Handed = { cells: [], args: () => [] },
): FedRoutine {
  const b = lowering.unit.builder;
  const fed = new Map<Register, Feed>();
  const feed = (cell: Cell, source: Feed) => {
    const register = b.register(machineOfCell(cell));
    fed.set(register, source);
    return register;
  };
  const argumentOf = ({ from, index }: Origin, dtype: DType) =>
    from === 'position'
      ? convertParts(b, [feed('int32', { from, index })], 'int32', dtype)
      : Array.from({ length: partsOf(dtype) }, (_, part) =>
          decode(b, feed(cellOf(dtype), { from, index, part }), dtype),
        );
  const types = lambda.inputs.slice(lambda.inputs.length - origins.length).map(({ type }) => lowering.dtypeOf(type));
  const { body, outputs, live } = lowering.unit.routine(() =>
    finish(lowering.call(lambda, [...first.args(), ...origins.map((origin, i) => argumentOf(origin, types[i]!))])),
  );
  const inputs = [...fed.keys()].filter((register) => live.has(register));
  return { inputs: [...first.cells, ...inputs], body, outputs, feeds: inputs.map((register) => fed.get(register)!) };
}

const cellsOf = (unit: Unit, dtypes: readonly DType[]) => (results: Parts[]) =>
  results.flatMap((parts, i) => parts.map((part) => encode(unit.builder, part, dtypes[i]!)));

/** The IR of a Map or a Generate. */
export function lowerElementwise(
  { lambdas, origins, dtypes }: ElementwiseTree,
  guards: Guards,
  unit = new Unit(),
): ElementwiseProgram {
  const routine = fedRoutine(new Lowering(unit, guards), lambdas.code, origins, cellsOf(unit, dtypes));
  return { ...programOf(unit, dtypes, [routine]), routine };
}

/** The IR of a Reduce or a Scan. */
export function lowerFold(
  { lambdas, origins, stored, dtypes }: FoldTree,
  guards: Guards,
  unit = new Unit(),
): FoldProgram {
  const [lowering, b] = [new Lowering(unit, guards), unit.builder];
  const fields = lambdas.load.outputs.map(({ type }) => lowering.dtypeOf(type));
  const cellFor = (dtype: DType) => (dtype === 'bool' ? 'uint32' : (machineOf(dtype) as Cell & Register['type']));
  const accumulator = fields.flatMap((dtype) => Array.from({ length: partsOf(dtype) }, () => cellFor(dtype)));
  const toCells = (results: Parts[]) => results.flat().map((term, i) => b.convert(term, accumulator[i]!));
  const handed = (locals: Lambda['inputs']): Handed => {
    const types = locals.map(({ type }) => lowering.dtypeOf(type));
    const cells = types.map((dtype) => Array.from({ length: partsOf(dtype) }, () => b.register(cellFor(dtype))));
    const args = () => cells.map((parts, i) => parts.map((cell) => b.convert(cell, machineOf(types[i]!))));
    return { cells: cells.flat(), args };
  };
  const routine = (lambda: Lambda): Routine => fedRoutine(lowering, lambda, [], toCells, handed(lambda.inputs));
  const load = fedRoutine(lowering, lambdas.load, origins, toCells);
  const combine = routine(lambdas.combine);
  const total = handed(lambdas.store.inputs.slice(0, fields.length));
  const store = fedRoutine(lowering, lambdas.store, stored, cellsOf(unit, dtypes), total);
  const identity = lambdas.identity && routine(lambdas.identity);
  return { ...programOf(unit, dtypes, [load, combine, store]), accumulator, load, combine, store, identity };
}

/** A program's routines, as text. */
export function printProgram(
  program: ElementwiseProgram | FoldProgram | { readonly codes: readonly { readonly routine: Routine }[] },
): string {
  if ('codes' in program) return program.codes.map(({ routine }) => printRoutine('team', routine)).join('\n');
  if ('routine' in program) return printRoutine('code', program.routine);
  const names = ['load', 'combine', 'store', 'identity'] as const;
  return names.flatMap((name) => (program[name] ? printRoutine(name, program[name]) : [])).join('\n');
}
