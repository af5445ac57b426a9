// One operation of the typed tree, in the IR: by the machine's own statements, or by a function of the library.
import { libraryLambda } from '../check/library.js';
import { isHalf, kindOf, type DType } from '../dtype/table.js';
import { constant } from '../ir/builder.js';
import { libraryName } from '../library/index.js';
import { widthsOf, type Guards } from '../ranges/guards.js';
import { OPERATIONS, familyOf } from '../tree/operations.js';
import { stepsIn, type Lambda } from '../tree/tree.js';
import { convertParts, type Parts } from './conversion.js';
import { Lowering } from './lowering.js';
import { MACHINE_OPERATIONS } from './machine-operations.js';
import { decode, encode, machineOf } from './representation.js';
import type { Unit } from './unit.js';

const guards = new WeakMap<Lambda, Guards>();

/** Expands a function of the library. */
export function callLibrary(
  unit: Unit,
  name: string,
  dtypes: readonly DType[],
  result: DType,
  args: readonly Parts[],
): Parts {
  const lambda = libraryLambda(name, dtypes, result);
  if (!guards.has(lambda)) guards.set(lambda, { wide: widthsOf(stepsIn(lambda.body)), checked: new Set() });
  // The library counts on each rounding, so it is exact even in fast code.
  return new Lowering(unit, guards.get(lambda)!, false).call(lambda, args)[0]!;
}

/** Those that the table of operations lacks, since code reaches them in other ways. */
function rearranged(
  { builder: b }: Unit,
  name: string,
  domain: DType,
  result: DType,
  args: readonly Parts[],
): Parts | undefined {
  const [first, second] = args[0]!;
  switch (name) {
    case 'real':
      return [first!];
    case 'imag':
      return [second ?? constant(first!.type, 0)];
    case 'multiplyAdd':
      return [b.withLoose(true, () => b.op('add', b.op('mul', first!, args[1]![0]!), args[2]![0]!))];
    case 'fusable':
      return [b.withLoose(true, () => b.op('mul', first!, args[1]![0]))];
    case 'complex':
      return args.flat();
    case 'toBits':
      return [b.bitcast(encode(b, first!, domain), machineOf(result))];
    case 'fromBits':
      return [isHalf(result) ? decode(b, first!, result) : b.bitcast(first!, machineOf(result))];
    default:
      return undefined;
  }
}

/** An operation on numbers of the dtype `domain`. Half precision is computed as float32 and rounded. */
export function lowerOperation(unit: Unit, name: string, domain: DType, result: DType, args: readonly Parts[]): Parts {
  const moved = rearranged(unit, name, domain, result, args);
  if (moved) return moved;
  const working = isHalf(domain) ? 'float32' : domain;
  const gives = isHalf(result) ? 'float32' : result;
  const emit = MACHINE_OPERATIONS.get(name)?.[familyOf(working)];
  const parts = emit
    ? [emit(unit.builder, working, args[0]![0]!, args.at(-1)![0]!)]
    : callLibrary(
        unit,
        (unit.options.gpu && libraryName(`${name}Flushed`, working)) || libraryName(name, working)!,
        args.map(() => working),
        gives,
        args,
      );
  const rounds = kindOf(result) === 'float' && !OPERATIONS.get(name)?.lossless;
  return rounds ? convertParts(unit.builder, parts, gives, result) : parts;
}
