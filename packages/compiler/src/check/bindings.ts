// Declaring, reading and assigning names.
import type { Identifier, Pattern } from 'acorn';
import { isDType } from '../dtype/table.js';
import { describeValue, suggestion } from '../errors.js';
import { literal } from '../tree/known.js';
import { isTile } from '../tree/tree.js';
import { CONSTANTS, FUNCTIONS } from './builtins.js';
import { assignAll, convert, getAll, variablesFor } from './conversion.js';
import { at, type Frame } from './frame.js';
import { property } from './members.js';
import type { Variable } from './scope.js';
import { filled } from './tiles/making.js';
import { itemsOf, leaf, list, mistake, shapeOf, typeOf, withNamed, type Value } from './values.js';

/** Binds the names of a pattern to the parts of a value, by `bind`. */
export function destructure(frame: Frame, pattern: Pattern, value: Value, bind: typeof declare): void {
  at(frame, pattern, () => {
    if (pattern.type === 'Identifier') return bind(frame, pattern, value);
    if (pattern.type === 'ArrayPattern') return destructureList(frame, pattern.elements, itemsOf(value), bind);
    if (pattern.type !== 'ObjectPattern')
      throw mistake('Only names, [a, b] and { a, b } can be bound, with no defaults.');
    for (const field of pattern.properties) {
      if (field.type !== 'Property' || field.computed || field.key.type !== 'Identifier') {
        throw mistake('Name each field, as in { a, b }.');
      }
      destructure(frame, field.value, property(frame.checker, value, field.key.name), bind);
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
export function declare(frame: Frame, id: Identifier, value: Value | undefined): void {
  const { name, start } = id;
  const { checker, scope, names } = frame;
  const storable = !value || value.kind === 'known' || value.kind === 'computed' || value.kind === 'group';
  if (!names.isAssigned(id) || !storable) return define(frame, name, value ?? literal(0));
  const lost = value && 'named' in value && value.named && names.unreadChange(id);
  if (lost) {
    const reason = `This changes only '${name}', which is a copy, and nothing reads it afterwards. Return it, or change the original.`;
    throw frame.source.error(lost, reason);
  }
  const site = `${checker.site} ${start}`;
  const type = value ? checker.widen(site, typeOf(value)) : (checker.typeAt(site) ?? leaf('bool'));
  const locals = variablesFor(checker, type);
  for (const local of locals) local.name = name;
  if (value) assignAll(checker, locals, value, type);
  else
    for (const to of locals.filter(isTile))
      checker.emit({ op: 'assign', to, from: filled(checker, to.shape, convert(checker, literal(0), to.type)).local });
  scope.define(name, { kind: 'variable', site, type, locals, changes: { whole: 0, part: 0 } });
}

function define({ scope }: Frame, name: string, value: Value): void {
  if (value.kind === 'computed') value.local.name ??= name;
  scope.define(name, value);
}

/** Declares a name that cannot be assigned to, though the parts of a record, an array or a tile can. */
export const declareConstant: typeof declare = (frame, id, value) => {
  if ((value!.kind === 'group' || shapeOf(value!).length > 0) && frame.names.isPartlyAssigned(id))
    declare(frame, id, value);
  else define(frame, id.name, value!);
};

/** Declares a `var`, unless it has been declared for the whole function. */
export const declareVar: typeof declare = (frame, id, value) => {
  if (!frame.names.hoisted.has(id.name)) declare(frame, id, value);
  else if (value) assign(frame, id, value);
};

/** The variable of a name that is about to change. */
export function changing({ checker, scope }: Frame, name: string, extent: 'whole' | 'part'): Variable {
  const variable = scope.find(name);
  if (!variable) throw unknownName(name, scope.names());
  if (variable.kind !== 'variable') throw mistake(`'${name}' cannot be assigned to. Declare a variable with let.`);
  if (variable.locked) throw mistake(`The counter '${name}' cannot be changed inside its loop.`);
  if (variable.locals.some((local) => checker.isOuter(local))) {
    throw mistake(
      `A callback runs for its elements in any order, so it cannot change '${name}', which is from outside it.`,
    );
  }
  variable.changes[extent]++;
  return variable;
}

function change(frame: Frame, name: string, value: Value, extent: 'whole' | 'part'): void {
  const { site, type, locals } = changing(frame, name, extent);
  if (frame.checker.holds(site, type, typeOf(value))) assignAll(frame.checker, locals, value, type);
}

/** Gives a variable a new value. */
export const assign: typeof declare = (frame, { name }, value) => change(frame, name, value!, 'whole');
/** Gives a variable a value that differs from its old one in a field or an item. */
export const assignPart: typeof declare = (frame, { name }, value) => change(frame, name, value!, 'part');

/** The value that a name has now. */
export function lookUp({ checker, scope }: Frame, name: string): Value {
  const meaning = scope.find(name);
  if (meaning?.kind === 'variable') return withNamed(getAll(checker, meaning.locals, meaning.type), true);
  if (meaning && meaning.kind !== 'intrinsic') return withNamed(meaning, true);
  if (CONSTANTS.has(name)) return literal(CONSTANTS.get(name)!);
  if (isDType(name) && checker.premises.call) return { kind: 'text', text: name };
  if (FUNCTIONS.has(name)) throw mistake(`'${name}' is a function. Call it.`);
  throw unknownName(name, [...scope.names(), ...CONSTANTS.keys()]);
}

/** The error for a name that is not among the `known` ones. */
export function unknownName(name: string, known: Iterable<string>) {
  const hint = suggestion(name, known) || " Kernel code sees no outer names: pass values as inputs or in 'constants'.";
  return mistake(`${describeValue(name)} is not defined.${hint}`);
}
