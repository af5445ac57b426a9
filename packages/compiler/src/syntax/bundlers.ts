// A bundler puts calls of its own helpers into a real function. They are outside its text, and a minifier renames them.
import type { AnyNode, CallExpression, Expression, ObjectExpression } from 'acorn';

/** The helpers for `{ ...a, b }` of esbuild, Oxc, Babel, SWC and TypeScript. */
const SPREAD = /^(__spread(Values|Props)|_object_?[sS]pread(_props)?|_extends|__assign|Object\.assign)[$_\d]*$/;
const POWER = /^__pow[$_\d]*$/;

function nameOf(node: AnyNode): string | undefined {
  if (node.type === 'Identifier') return node.name;
  const isPlain = node.type === 'MemberExpression' && !node.computed && node.object.type === 'Identifier';
  return isPlain ? `${nameOf(node.object)}.${nameOf(node.property)}` : undefined;
}

const isText = (node: AnyNode | undefined) =>
  node?.type === 'TemplateLiteral' || (node?.type === 'Literal' && typeof node.value === 'string');

/** What the code around a call says of a name. */
export type Callable = (name: string) => 'own' | 'built-in' | undefined;

/** The records that a spread joins, if the node is one. */
function spreadBy(node: AnyNode, callable: Callable, named = false): Expression[] | undefined {
  // Under a minified name, only an empty start tells it from a call of the author's, which must stay an error.
  if (node.type === 'ObjectExpression') return named || node.properties.length === 0 ? [node] : undefined;
  if (node.type !== 'CallExpression') return undefined;
  const [name, [first, ...rest]] = [nameOf(node.callee), node.arguments];
  if (!name || callable(name) || !first || rest.length === 0) return undefined;
  if (!SPREAD.test(name) && name.length > 3) return undefined;
  const start = spreadBy(first, callable, SPREAD.test(name));
  return start && [...start, ...(rest as Expression[])];
}

/** What the author wrote, if a call is one of a bundler's helper. */
export function unbundled(call: CallExpression, callable: Callable): Expression | undefined {
  const { callee, start, end } = call;
  const [first, second, third] = call.arguments as Expression[];
  if (!first || !second) return undefined;
  if (callee.type === 'Identifier' && !third && !callable(callee.name)) {
    // `keepNames` writes __name(f, 'f').
    const isFunction = first.type === 'Identifier' ? callable(first.name) === 'own' : 'params' in first;
    if (isFunction && isText(second)) return first;
    if (POWER.test(callee.name))
      return { type: 'BinaryExpression', operator: '**', left: first, right: second, start, end };
  }
  const properties: ObjectExpression['properties'] | undefined = spreadBy(call, callable)?.map((argument) => ({
    type: 'SpreadElement',
    argument,
    start: argument.start,
    end: argument.end,
  }));
  return properties && { type: 'ObjectExpression', properties, start, end };
}
