// A minifier puts the value of an outer `const` into a real function, where it then stands in for the call's constant.
import { BoundedCache, keyOfCode, type Code } from '@opyard/compiler';

const told = new BoundedCache<string, true>(256);

/** Warns, once, of real functions that may have lost a constant so. It cannot be an error: spare constants are allowed. */
export function warnOfInlinedConstants(config: unknown): void {
  const { constants, code, load, store } = (config ?? {}) as Record<string, unknown>;
  const pieces = [code, load, store];
  const real = pieces.filter((piece) => typeof piece === 'function').join('\n');
  if (!constants || !/(?<![\w$])\d|![01]/.test(real) || /\bthis\b/.test(real)) return;
  const texts = pieces.flatMap((piece) => keyOfCode((piece ?? undefined) as Code | undefined) ?? []);
  const words = new Set(texts.join().match(/[\p{ID_Continue}$]+/gu));
  const unused = Object.keys(constants).find((name) => !words.has(name));
  if (unused === undefined) return;
  told.get(real, () => {
    console.warn(
      `opyard: this kernel code never reads its constant '${unused}'. If a minifier put an outer variable's value in ` +
        `its place, write code(...) { ... this.${unused} ... }. If not, leave the constant out.\n  ${real.slice(0, 200)}`,
    );
    return true;
  });
}
