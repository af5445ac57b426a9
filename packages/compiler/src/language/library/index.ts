// The part of the language's maths that is written in the language, once for all devices. An operation `name`
// on a dtype looks for `name_<dtype>`, then for `name_<family>`, where the families are bool, int, float and complex.
// float16 is computed as float32 and rounded. Any function here can call any other, and a user's code sees none.
import type { FunctionDeclaration } from 'acorn';
import { Scope, type Intrinsic } from '../scope.js';
import { Source } from '../source.js';
import type { Closure } from '../values.js';
import { ARITHMETIC } from './arithmetic.js';
import { COMPLEX } from './complex.js';
import { COMPLEX_FUNCTIONS } from './complex-functions.js';
import { EXPONENTIAL } from './exponential.js';
import { FLOATS } from './floats.js';
import { INTRINSICS } from './intrinsics.js';
import { LOGARITHMS } from './logarithms.js';
import { POWERS } from './powers.js';
import { TRIGONOMETRY } from './trigonometry.js';

const MODULES = [ARITHMETIC, COMPLEX, COMPLEX_FUNCTIONS, EXPONENTIAL, FLOATS, LOGARITHMS, POWERS, TRIGONOMETRY];

let texts: Map<string, string> | undefined;

/** A scope that parses each function when it is first asked for, so that a program pays only for what it uses. */
class LibraryScope extends Scope {
  override find(name: string): Closure | Intrinsic | undefined {
    if (INTRINSICS.has(name)) return { kind: 'intrinsic', call: INTRINSICS.get(name)! };
    texts ??= new Map(
      MODULES.flatMap((module) => [...module.matchAll(/^function (\w+)\(.*?^}/gms)]).map(([text, id]) => [id!, text]),
    );
    const text = texts.get(name);
    if (text && !super.find(name)) {
      const source = new Source(text, `the built-in ${name}`);
      this.define(name, {
        kind: 'function',
        name,
        node: source.program.body[0] as FunctionDeclaration,
        source,
        scope: this,
      });
    }
    return super.find(name) as Closure | undefined;
  }
}

const library = new LibraryScope();

/** The library's function of this name, if there is one. */
export const libraryFunction = (name: string) => library.find(name) as Closure | undefined;
