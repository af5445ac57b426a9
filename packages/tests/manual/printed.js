// Holds what the manual says that code prints to what it does print. The manual's code imports this file.
import { formatWithOptions } from 'node:util';

const NUMBER = String.raw`(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\.?\d)`;
const TOKEN = new RegExp(String.raw`(${NUMBER})|\.\.\.|\w+|\S`, 'g');

/** A whole number is exact, and one with decimals is rounded to as many as it has. */
function isShownAs(found, shown) {
  const decimals = /\.(\d+)/.exec(shown)?.[1].length;
  if (decimals === undefined) return found === shown;
  return Number(Number(found)[shown.includes('e') ? 'toExponential' : 'toFixed'](decimals)) === Number(shown);
}

/** Whether `shown` is a fair copy of `printed`. Spaces do not count, numbers may be rounded, and `...` is anything. */
export function shows(shown, printed) {
  const tokens = [...shown.matchAll(TOKEN)];
  const patterns = tokens.map(([token, number]) =>
    number ? `(${NUMBER})` : token === '...' ? '[^]*?' : token.replace(/\W/, '\\$&'),
  );
  const found = new RegExp(`^${patterns.join(String.raw`\s*`)}$`).exec(printed.trim());
  const numbers = tokens.flatMap(([, number]) => number ?? []);
  return found !== null && numbers.every((number, i) => isShownAs(found[i + 1], number));
}

/** A `console.log` for each comment, which throws unless it is given what that shows, and `end`, which needs all called. */
export function checksOf(comments) {
  const unreached = new Set(comments.keys());
  const logs = comments.map((comment, i) => (...values) => {
    unreached.delete(i);
    const printed = formatWithOptions({ depth: null, maxArrayLength: null }, ...values);
    if (!shows(comment, printed)) throw new Error(`The comment says ${comment}, but the code prints ${printed}`);
  });
  function end() {
    for (const i of unreached) throw new Error(`The comment says ${comments[i]}, but its line is never reached`);
  }
  return { logs, end };
}

/** The code, on the same lines, with a `console.log` that prints nothing. */
export const quiet = (code) => `const console = { ...globalThis.console, log() {} }; ${code}`;

/** The code, on the same lines, but failing where a `console.log` does not print the comment after it. */
export function withChecks(code) {
  const comments = [];
  const checked = code.replace(
    /console\.log(?=\(.*?; \/\/ (.*)$)/gm,
    (_, comment) => `$checks.logs[${comments.push(comment) - 1}]`,
  );
  const start = `import { checksOf as $checksOf } from '${import.meta.url}'; const $checks = $checksOf(${JSON.stringify(comments)});`;
  return `${start} ${checked}\n$checks.end();`;
}
