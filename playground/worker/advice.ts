// The library's errors know nothing of this page's controls. These name the one to change.
import { parse } from 'acorn';
import { OpyardError, type Runtime, type Shape } from 'opyard';
import type { Failure, Operator } from '../messages.js';
import { LAYOUTS, PRIMITIVES, type Layout, type Primitive } from '../primitives.js';
import { configOf } from './operators.js';

const CHANNELS = { grey: [], rgb: [3], rgba: [4] } as const;
const ONE_FUNCTION = `The code must be one function. Put helpers and constants inside it:
  (x) => {
    const twice = (v) => 2 * v;
    return twice(x);
  }`;

function hasOuterDeclarations(code: string): boolean {
  try {
    const statements = parse(code, { ecmaVersion: 2022 }).body.filter(({ type }) => type !== 'EmptyStatement');
    return statements.length > 1 || statements[0]?.type === 'VariableDeclaration';
  } catch {
    // Without a semicolon, a declaration runs on into the operator's parameters.
    return /^(const|let|var)\s/.test(code.replaceAll(/\/\/.*|\/\*[^]*?\*\//g, '').trim());
  }
}

/** The nearest setting of the controls with which the code compiles, if that is not the present one. */
function settingFor(rt: Runtime, operator: Operator, image: Shape): string | undefined {
  const fits = (change: Partial<Operator>) => {
    const changed = { ...operator, ...change };
    const shape = [...image.slice(0, 2), ...CHANNELS[changed.layout]];
    try {
      return Boolean(rt.infer(changed.primitive, [{ shape, dtype: 'float32' }], configOf(changed, shape)));
    } catch {
      return false;
    }
  };
  if (fits({})) return undefined;
  const layouts = [...new Set([operator.layout, ...(Object.keys(LAYOUTS) as Layout[])])];
  const primitives = [...new Set([operator.primitive, ...(Object.keys(PRIMITIVES) as Primitive[])])];
  const changes = primitives.flatMap((primitive) => layouts.map((layout) => ({ primitive, layout })));
  const found = changes.find(fits) ?? changes.map((change) => ({ ...change, config: {} })).find(fits);
  if (!found) return undefined;
  const steps = [
    found.primitive !== operator.primitive && `set "Run as" to ${found.primitive}`,
    found.layout !== operator.layout && `set "Pixels" to ${LAYOUTS[found.layout]}`,
    'config' in found && 'empty "Config"',
  ];
  return `This code compiles if you ${steps.filter(Boolean).join(' and ')}.`;
}

/** The message of anything that was thrown. */
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** An operator's failure, led by what to do about it. */
export function adviceOn(error: unknown, rt: Runtime, operator: Operator, image: Shape): Failure {
  if (!(error instanceof OpyardError)) return { message: messageOf(error) };
  const advice = hasOuterDeclarations(operator.code) ? ONE_FUNCTION : settingFor(rt, operator, image);
  // The lines of `load` and `store` are not the editor's.
  const { line, column } = /\((load|store), line/.test(error.reason) ? ({} as Failure) : error;
  return { message: advice ? `${advice}\n\n${error.message}` : error.message, line, column };
}
