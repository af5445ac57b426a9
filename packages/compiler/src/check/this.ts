// `this` in kernel code: the library and the call's names, in a form that TypeScript can type and a minifier leaves alone.
import { isDType } from '../dtype/table.js';
import { suggestion } from '../errors.js';
import { literal } from '../tree/known.js';
import { CONSTANTS, FUNCTIONS } from './builtins.js';
import { Scope } from './scope.js';
import { mistake, type Context, type Value } from './values.js';

/** A scope in which `this` has the names of `outer`. */
export function withThis(outer: Scope): Scope {
  const scope = new Scope(outer);
  scope.define('this', { kind: 'context', scope: outer });
  return scope;
}

/** `this.name`, which is what the bare name means outside the code's own declarations. */
export function memberOfThis({ scope }: Context, name: string): Value {
  const own = scope.find(name) as Value | undefined;
  if (own) return own;
  if (CONSTANTS.has(name)) return literal(CONSTANTS.get(name)!);
  if (isDType(name)) return { kind: 'text', text: name };
  if (FUNCTIONS.has(name)) return { kind: 'built-in', name };
  const hint = suggestion(name, [...scope.names(), ...FUNCTIONS.keys()]) || " Pass it in 'constants'.";
  throw mistake(`'this' has no '${name}'.${hint}`);
}
