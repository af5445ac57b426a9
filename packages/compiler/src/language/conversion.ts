import { isWeak, type NumberType } from '../dtype/promotion.js';
import { castScalar, fitScalar, fits } from '../dtype/scalars.js';
import { bytesOf, isInteger, kindOf, partsOf, rangeOf, realOf, type DType, type Scalar } from '../dtype/table.js';
import type { OpyardError } from '../errors.js';
import { FALSE, TRUE, constant, type Builder } from './builder.js';
import type { Pass } from './compilation.js';
import type { Machine, Register, Term } from './ir.js';
import { machineOf, narrow, roundToOdd } from './representation.js';
import { computed, group, mapFields, numeric, type Computed, type Group, type Known } from './values.js';
import type { Numeric, Value, ValueType } from './values.js';

/** Converts a number to a type. Unless the cast is `explicit`, a known integer that does not fit is an error. */
export function convert(pass: Pass, value: Numeric, type: NumberType, explicit = false): Computed {
  const to = pass.carrier(type);
  if (value.kind === 'known') return computed(type, ...padded([materialize(pass, value, type, explicit)], to));
  if (value.type === type) return value;
  if (isWeak(value.type) && !value.exact && bytesOf(realOf(to)) === 8) pass.wantWide(value.type);

  const b = pass.builder;
  const from = realOf(pass.carrier(value.type));
  if (to === 'bool') {
    return computed(
      type,
      value.parts.map((part) => b.convert(part, 'bool')).reduce((x, y) => b.op('or', x, y)),
    );
  }
  const parts = value.parts.slice(0, partsOf(to)).map((part) => convertPart(b, part, from, realOf(to)));
  return computed(type, ...padded(parts, to));
}

function padded(parts: Term[], dtype: DType): Term[] {
  return parts.length < partsOf(dtype) ? [...parts, constant(machineOf(dtype), 0)] : parts;
}

function materialize(pass: Pass, value: Known, type: NumberType, explicit: boolean): Term {
  const dtype = pass.carrier(type);
  const machine = machineOf(dtype);
  const cast = (scalar: Scalar) =>
    castScalar(
      value.type === 'weakInt' && Number.isSafeInteger(scalar) && isInteger(dtype) ? BigInt(scalar) : scalar,
      dtype,
    );
  const toDType = explicit ? cast : (scalar: Scalar) => fitScalar(scalar, dtype);
  if (value.literal === undefined) return pass.parameter(value, `${dtype} ${explicit}`, machine, toDType);
  if (type === 'weakInt' && !fits(BigInt(value.literal), 'int32')) pass.wantWide(type);
  try {
    return constant(machine, toDType(value.literal));
  } catch (error) {
    pass.suspicion ??= error as OpyardError;
    return constant(machine, 0);
  }
}

function convertPart(b: Builder, term: Term, from: DType, to: DType): Term {
  const machine = machineOf(to);
  if (from === to || from === 'bool') return b.convert(term, machine);
  if (to === 'float16') return narrow(b, from === 'float64' ? roundToOdd(b, term) : b.convert(term, machine), to);
  // Narrow unsigned values are valid int32 ones, and processors convert those fastest.
  const source = term.type === 'uint32' && bytesOf(from) < 4 && !isInteger(to) ? b.bitcast(term, 'int32') : term;
  const converted = b.convert(source, machine);
  if (!isInteger(to) || bytesOf(to) >= 4) return converted;
  const [low, high] = rangeOf(to);
  if (kindOf(from) === 'float') return b.op('min', b.op('max', converted, low), high);
  return rangeOf(from).every((end) => fits(end, to)) ? converted : narrow(b, converted, to);
}

/** Whether a value counts as true in a condition. As in JavaScript, zero and NaN do not. */
export function truth(pass: Pass, value: Value): Term {
  const number = numeric(value);
  if (number.kind === 'known') {
    if (number.literal !== undefined) return number.literal ? TRUE : FALSE;
    return pass.parameter(number, 'truth', 'bool', Boolean);
  }
  const b = pass.builder;
  if (kindOf(pass.carrier(number.type)) !== 'float') return convert(pass, number, 'bool').parts[0]!;
  const magnitude = b.op('abs', number.parts[0]!);
  return b.compare('lt', constant(magnitude.type, 0), magnitude);
}

/** The machine types that make up a value of a type, in the order of {@link flatten}. */
export function machinesOf(pass: Pass, type: ValueType): Machine[] {
  if (typeof type !== 'string') return [...type.fields.values()].flatMap((field) => machinesOf(pass, field));
  const dtype = pass.carrier(type);
  return Array.from({ length: partsOf(dtype) }, () => machineOf(dtype));
}

/** The terms of a value, converted to a type that it has been joined into. */
export function flatten(pass: Pass, value: Value, type: ValueType): Term[] {
  if (typeof type === 'string') return [...convert(pass, numeric(value), type).parts];
  return [...type.fields].flatMap(([name, field]) => flatten(pass, (value as Group).fields.get(name)!, field));
}

/** The value that terms make up: the reverse of {@link flatten}. */
export function assemble(pass: Pass, type: ValueType, terms: readonly Term[]): Value {
  const rest = [...terms];
  const take = (each: ValueType): Value =>
    typeof each === 'string'
      ? computed(each, ...rest.splice(0, partsOf(pass.carrier(each))))
      : group(each.list, mapFields(each.fields, take));
  return take(type);
}

/** Declares the variables that hold a value of a type. */
export function variablesFor(pass: Pass, type: ValueType): Register[] {
  return machinesOf(pass, type).map((machine) => pass.builder.variable(machine));
}

/** Assigns a value to the variables that {@link variablesFor} gave for `type`. */
export function assignAll(pass: Pass, variables: readonly Register[], value: Value, type: ValueType): void {
  flatten(pass, value, type).forEach((term, i) => pass.builder.assign(variables[i]!, term));
}
