import { run } from '../support/cli.js';

/**
 * Runs `program(...args)` in a Node of its own, from its text, and gives its result. It imports opyard itself, so that it
 * can first change what opyard finds. `through` is a command that starts Node, and `flags` are Node's.
 */
export async function resultOf(program, args = [], { flags = [], through = [] } = {}) {
  const input = `console.log(JSON.stringify(await (${program})(...${JSON.stringify(args)})));`;
  const [command, ...rest] = [...through, process.execPath, ...flags, '--input-type=module'];
  const { status, stdout, stderr } = await run(command, rest, { input, timeout: 120_000 });
  if (status !== 0) throw new Error(`The process ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
