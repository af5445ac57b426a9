// Declaring, reading and assigning names.
import type { Pattern } from 'acorn';
import { describeValue, suggestion } from '../errors.js';
import { CONSTANTS, FUNCTIONS } from './builtins.js';
import { assemble, assignAll, variablesFor } from './conversion.js';
import { at, type Frame } from './frame.js';
import { property } from './members.js';
import { itemsOf, list, literal, mistake, typeOf, type Value } from './values.js';

/** Binds the names of a pattern to the parts of a value, by `bind`. */
export function destructure(frame: Frame, pattern: Pattern, value: Value, bind: typeof declare): void {
  at(frame.source, pattern, () => {
    if (pattern.type === 'Identifier') return bind(frame, pattern, value);
    if (pattern.type === 'ArrayPattern') return destructureList(frame, pattern.elements, itemsOf(value), bind);
    if (pattern.type !== 'ObjectPattern')
      throw mistake('Only names, [a, b] and { a, b } can be bound, with no defaults.');
    for (const field of pattern.properties) {
      if (field.type !== 'Property' || field.computed || field.key.type !== 'Identifier') {
        throw mistake('Name each field, as in { a, b }.');
      }
      destructure(frame, field.value, property(value, field.key.name), bind);
    }
  });
}

/** Binds a function's parameters, or the items of an array pattern. */
export function destructureList(
  frame: Frame,
  patterns: readonly (Pattern | null)[],
  values: readonly Value[],
  bind: typeof declare,
) {
  patterns.forEach((pattern, i) => {
    if (pattern?.type === 'RestElement') return destructure(frame, pattern.argument, list(values.slice(i)), bind);
    if (pattern && !values[i]) {
      throw frame.source.error(
        pattern,
        `There is no value for this: ${patterns.length} are named, but there are ${values.length}.`,
      );
    }
    if (pattern) destructure(frame, pattern, values[i]!, bind);
  });
}

/** Declares a name. Without a value it starts as zero, with the type of what is assigned later. */
export function declare(
  frame: Frame,
  { name, start }: { name: string; start: number },
  value: Value | undefined,
): void {
  const { pass, scope } = frame;
  const storable = !value || value.kind === 'known' || value.kind === 'computed' || value.kind === 'group';
  if (!frame.names.assigned.has(name) || !storable) return scope.define(name, value ?? literal(0));
  const site = `${pass.site} ${start}`;
  const type = value ? pass.widen(site, typeOf(value)) : (pass.typeAt(site) ?? 'bool');
  const registers = variablesFor(pass, type);
  if (value) assignAll(pass, registers, value, type);
  scope.define(name, { kind: 'variable', site, type, registers });
}

/** Declares a name that cannot be assigned to, though the parts of a record or an array can. */
export const declareConstant: typeof declare = (frame, id, value) => {
  if (value!.kind === 'group' && frame.names.partlyAssigned.has(id.name)) declare(frame, id, value);
  else frame.scope.define(id.name, value!);
};

/** Declares a `var`, unless it has been declared for the whole function. */
export const declareVar: typeof declare = (frame, id, value) => {
  if (!frame.names.hoisted.has(id.name)) declare(frame, id, value);
  else if (value) assign(frame, id, value);
};

/** Gives a variable a new value. */
export function assign({ pass, scope }: Frame, { name }: { name: string }, value: Value | undefined): void {
  const variable = scope.find(name);
  if (!variable) throw unknownName(name, scope.names());
  if (variable.kind !== 'variable') throw mistake(`'${name}' cannot be assigned to. Declare a variable with let.`);
  if (variable.locked) throw mistake(`The counter '${name}' cannot be changed inside its loop.`);
  if (pass.holds(variable.site, variable.type, typeOf(value!)))
    assignAll(pass, variable.registers, value!, variable.type);
}

/** The value that a name has now. */
export function lookUp({ pass, scope }: Frame, name: string): Value {
  const meaning = scope.find(name);
  if (meaning?.kind === 'variable') {
    const copies = meaning.registers.map((register) => pass.builder.op('copy', register));
    return assemble(pass, meaning.type, copies);
  }
  if (meaning && meaning.kind !== 'intrinsic') return meaning;
  if (CONSTANTS.has(name)) return literal(CONSTANTS.get(name)!);
  if (FUNCTIONS.has(name)) throw mistake(`'${name}' is a function. Call it.`);
  throw unknownName(name, [...scope.names(), ...CONSTANTS.keys()]);
}

/** The error for a name that is not among the `known` ones. */
export function unknownName(name: string, known: Iterable<string>) {
  const hint = suggestion(name, known) || " Kernel code sees no outer names: pass values as inputs or in 'constants'.";
  return mistake(`${describeValue(name)} is not defined.${hint}`);
}
