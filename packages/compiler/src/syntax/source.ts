import { parse, type AnyNode, type Node, type Program } from 'acorn';
import { BoundedCache } from '../bounded-cache.js';
import { OpyardError, messageOf, type ErrorCode } from '../errors.js';

/** Kernel source: a function, a function's text, or a body over `input1`, `input2`, ... with helper functions. */
export type Code =
  | string
  // oxlint-disable-next-line typescript/no-explicit-any -- the function is only read, and its types are the language's
  | ((...args: any[]) => unknown)
  | { readonly kernel: string; readonly functions?: string };

const MAX_LENGTH = 100_000;
const MAX_DEPTH = 400;

/** A piece of parsed kernel source. */
export class Source {
  readonly program: Program;
  #breaks: number[] | undefined;

  /** With `expression`, the text is one function expression, else a list of statements. */
  constructor(
    readonly text: string,
    readonly label: string,
    private readonly expression = false,
  ) {
    if (text.length > MAX_LENGTH) {
      throw new OpyardError('LIMIT', `'${label}' has ${text.length} characters; the most is ${MAX_LENGTH}.`);
    }
    try {
      const whole = expression ? `(${text.trimEnd().replace(/;$/, '')}\n)` : text;
      this.program = parse(whole, { ecmaVersion: 2022, allowReturnOutsideFunction: true });
    } catch (error) {
      const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
      if (error instanceof RangeError || reason.includes('stack space')) throw this.#tooDeep();
      throw this.error({ start: (error as { pos?: number }).pos ?? 0 }, `${reason}.`);
    }
    this.#checkDepth(this.program, 0);
  }

  /** The line of a place in an author's code, from 1. It is 0 in the library. */
  lineOf({ start }: Pick<Node, 'start'>): number {
    if (this.label.startsWith('the ')) return 0;
    this.#breaks ??= Array.from(this.text.matchAll(/\n/g), ({ index }) => index + Number(this.expression));
    return this.#breaks.findLastIndex((at) => at < start) + 2;
  }

  /** An error that shows the line of `node`, with a caret under it. */
  error(node: Pick<Node, 'start'>, reason: string, code: ErrorCode = 'BAD_CODE', cause?: unknown): OpyardError {
    const position = Math.min(this.text.length, Math.max(0, node.start - Number(this.expression)));
    const before = this.text.slice(0, position).split('\n');
    const [line, column] = [before.length, before.at(-1)!.length + 1];
    const from = Math.max(0, column - 60);
    const shown = this.text
      .split('\n')
      [line - 1]!.slice(from, from + 120)
      .replaceAll('\t', ' ')
      .trimEnd();
    const where = `${this.label}, line ${line}, column ${column}`;
    const message = `${reason} (${where})\n  ${shown}\n  ${' '.repeat(column - 1 - from)}^`;
    return new OpyardError(code, message, { line, column, cause });
  }

  #checkDepth(node: AnyNode, depth: number): void {
    if (depth > MAX_DEPTH) throw this.#tooDeep();
    for (const child of childrenOf(node)) this.#checkDepth(child, depth + 1);
  }

  #tooDeep(): OpyardError {
    return new OpyardError('LIMIT', `'${this.label}' nests more than ${MAX_DEPTH} levels deep.`);
  }
}

const sources = new BoundedCache<string, Source>(256);

/** Parses source, or finds it parsed. */
export function sourceOf(text: string, label: string, expression = false): Source {
  return sources.get(`${label} ${expression} ${text}`, () => new Source(text, label, expression));
}

/** Equal for two pieces of code with the same text. */
export function keyOfCode(code: Code | undefined): string | string[] | undefined {
  return typeof code === 'object' ? [code.kernel, code.functions ?? ''] : code?.toString();
}

/** The nodes directly below a node. */
export function childrenOf(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const value of Object.values(node) as unknown[]) {
    if (typeof value !== 'object') continue;
    for (const each of (Array.isArray(value) ? value : [value]) as (AnyNode | null)[])
      if (each?.type) children.push(each);
  }
  return children;
}
