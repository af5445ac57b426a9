// Bundles the workspace into dist/: one build for Node, one for browsers, and the type declarations.
// With --no-types it skips the declarations, and so the type check.
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { build } from 'esbuild';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.values(manifest.exports).flatMap((entry) =>
  entry.node ? entry.node.replace(/^.*\/(.*)\.js$/, 'src/$1.ts') : [],
);

function bundle(platform, entryPoints) {
  rmSync(`dist/${platform}`, { recursive: true, force: true });
  return build({
    entryPoints,
    platform,
    outdir: `dist/${platform}`,
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2023',
    // Users hand in their own containers and matrices, so those must be the copies they installed. The rest are
    // native or CommonJS, and only for Node.
    external: ['inversify', 'ml-matrix', 'webgpu', 'commander', 'write-file-atomic'],
    logLevel: 'warning',
  });
}

function declarations() {
  rmSync('dist/types', { recursive: true, force: true });
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--emitDeclarationOnly'], { stdio: 'inherit' });
  // The workspace packages are not published, so their names become paths inside dist/types.
  for (const name of readdirSync('dist/types', { recursive: true }).filter((file) => file.endsWith('.d.ts'))) {
    const file = join('dist/types', name);
    const pathTo = (pack, module = '/index') =>
      relative(dirname(file), `dist/types/packages/${pack}/src${module}.js`).replaceAll(sep, '/');
    const text = readFileSync(file, 'utf8').replace(
      /(['"])@opyard\/(\w+)(\/[\w/-]+)?\1/g,
      (_, __, pack, module) => `'./${pathTo(pack, module)}'`,
    );
    writeFileSync(file, text);
  }
}

await Promise.all([bundle('node', [...entries, 'src/cli.ts']), bundle('browser', entries)]);
if (!process.argv.includes('--no-types')) declarations();
