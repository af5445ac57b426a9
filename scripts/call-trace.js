// The listings of docs/architecture.md, from the program that the page itself shows. It needs a WebGPU adapter.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Runs after the page's program, and uses its names. An adapter may print warnings, so the answer is the last line. */
const REPORT = /* js */ `
const [wasm] = (await import('opyard/cpu')).wasmOf(rt, () => call('cpu'));
const [wgsl] = (await import('opyard/gpu')).wgslOf(rt, () => call('gpu'));
await rt.dispose();
console.log(JSON.stringify({ step: String(step), tree, lowered, optimised, schedule, wasm, wgsl }));`;

function listingsOf(program) {
  const options = { input: program + REPORT, cwd: fileURLToPath(new URL('..', import.meta.url)), encoding: 'utf8' };
  const lines = execFileSync(process.execPath, ['--input-type=module'], options).split('\n');
  const { wasm, wgsl, ...stages } = JSON.parse(lines.findLast((line) => line.startsWith('{')));
  return {
    ...stages,
    wasm: wasm.match(/^[^\n]*\(v128\.load .*?\(v128\.store [^\n]*/ms)[0].replace(/^ +/gm, ''),
    wgsl: wgsl.match(/^fn apply\(.*?^}/ms)[0],
  };
}

/** The page with its listings written anew. Each is named after its language, as in "```text tree". */
export function withCallTrace(page) {
  const listings = listingsOf(page.match(/^## One call from start to finish$.*?^```js\n(.*?)^```$/ms)[1]);
  return page.replace(/^(```\w+ (\w+)\n).*?^```$/gms, (_, fence, name) => `${fence}${listings[name]}\n\`\`\``);
}
