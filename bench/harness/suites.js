import { readdirSync } from 'node:fs';

const FOLDER = new URL('../suites/', import.meta.url);

/** The name of every suite, the side-by-side first. */
export const SUITES = readdirSync(FOLDER)
  .filter((file) => file.endsWith('.js'))
  .map((file) => file.slice(0, -3))
  .sort((a, b) => (b === 'core') - (a === 'core') || a.localeCompare(b));

/** Tells whether a name is in a list such as 'matmul,sum-*', where * matches anything. */
export function matcherOf(globs) {
  const patterns = globs.split(',').map((glob) => glob.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*'));
  return (name) => new RegExp(`^(${patterns.join('|')})$`).test(name);
}

/** A suite's title, and its jobs for one device and scale. */
export async function loadSuite({ suite, device, scale }) {
  const { title, jobs } = (await import(new URL(`${suite}.js`, FOLDER))).default;
  return { title, jobs: jobs({ device, scale }) };
}

/** What the results keep of a job. Targets are set for a device's own sizes, so other scales have none. */
export function rowOf({ name, inputs, size, bytes, flops, unit, versus, target }, { device, scale }) {
  const [first] = inputs ?? [];
  size ??= first && [first.shape.join('x'), first.dtype !== 'float32' && first.dtype].filter(Boolean).join(' ');
  return { job: name, size, bytes, flops, unit, versus, target: scale === device ? target : undefined, results: {} };
}
