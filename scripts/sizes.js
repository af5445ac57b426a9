// What applications that import opyard weigh, once esbuild has minified them and gzip has compressed them.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** The names that `opyard/ops/<family>` takes. */
export const FAMILIES = readdirSync(`${ROOT}src/ops`).map((file) => file.replace(/\.ts$/, ''));

/** What is imported only when a file needs it. */
const CODECS = ['zstddec', './mozjpeg.js'];
const withoutCodecs = {
  name: 'without-codecs',
  setup: (hooks) =>
    hooks.onResolve({ filter: /zstd|jpeg/ }, ({ path }) => (CODECS.includes(path) ? { external: true } : undefined)),
};

/** The gzipped kilobytes of an application that uses all that the entry points export. */
export async function kilobytesOf(...entries) {
  const contents = entries.map((entry, i) => `export * as entry${i} from '${entry}';`).join('\n');
  const options = {
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    tsconfigRaw: {},
    plugins: [withoutCodecs],
  };
  const { outputFiles } = await build({ stdin: { contents, resolveDir: ROOT }, ...options });
  return gzipSync(outputFiles[0].contents, { level: 9 }).length / 1000;
}

/** The sizes, as a Markdown table. */
export async function sizeTable() {
  const [core, all] = [await kilobytesOf('opyard/core'), await kilobytesOf('opyard')];
  const rows = [`| \`opyard\` | ${Math.round(all)} |`, `| \`opyard/core\` | ${Math.round(core)} |`];
  const added = async (entry, to, size) => `| \`${entry}\` | +${Math.round((await kilobytesOf(to, entry)) - size)} |`;
  for (const family of FAMILIES) rows.push(await added(`opyard/ops/${family}`, 'opyard/core', core));
  for (const entry of ['opyard/io', 'opyard/onnx', 'opyard/testing']) rows.push(await added(entry, 'opyard', all));
  return `| Imports | kB, gzipped |\n| --- | ---: |\n${rows.join('\n')}\n`;
}
