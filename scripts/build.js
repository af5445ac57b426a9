// Builds the workspace into dist/: once for Node, once for browsers, and the type declarations.
// With --no-types it skips the declarations, and so the type check.
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { minify } from 'vite';
import { specifier } from './specifier.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
/** The source of each entry point that is exported under a condition. Some are for Node alone. */
const entriesFor = (condition) =>
  Object.values(manifest.exports).flatMap((entry) =>
    entry[condition] ? entry.node.replace(/^\.\/dist\/node\/(.*)\.js$/, 'src/$1.ts') : [],
  );

const COMMON = { bundle: true, format: 'esm', target: 'es2023', logLevel: 'warning', loader: { '.wasm': 'binary' } };

/** The licences of the packages that these files belong to, which ask to go with every copy. */
function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notice = (folder) => {
    const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `==== ${folder.split('node_modules/').at(-1)} ====\n\n${readFileSync(join(folder, name), 'utf8')}`;
  };
  return Array.from(folders, notice).join('\n');
}

/**
 * To import CommonJS, Node first scans its source for exports, which for ml-matrix takes far longer than running it.
 * So Node imports a one-line file that requires it, which gives the same instance.
 */
const requireMlMatrix = {
  name: 'require-ml-matrix',
  setup(hooks) {
    hooks.onResolve({ filter: /^ml-matrix$/ }, ({ path }) => ({ path, namespace: 'required' }));
    hooks.onLoad({ filter: /./, namespace: 'required' }, async () => {
      const names = Object.keys(await import('ml-matrix')).filter((name) => name !== 'default');
      return { contents: `import { required } from '#ml-matrix'; export const { ${names.join()} } = required;` };
    });
    hooks.onEnd(() => writeFileSync(manifest.imports['#ml-matrix'], "exports.required = require('ml-matrix');\n"));
  },
};

/**
 * A chunk is made for each set of entry points that share some code, and each costs Node a millisecond. These entry points
 * are of no use without a runtime, so they are made to import one: `core.ts`, or `index.ts`, which has every family.
 */
const RUNTIME_OF = [
  [['src/cpu.ts', 'src/gpu.ts', 'packages/gpu/src/device.ts'], 'src/core.ts'],
  [['src/ops.ts', ...readdirSync('src/ops').map((file) => `src/ops/${file}`)], 'src/index.ts'],
  [['onnx', 'native', 'chunked'].map((name) => `packages/${name}/src/index.ts`), 'src/index.ts'],
];

const fewChunks = {
  name: 'few-chunks',
  setup: (hooks) =>
    hooks.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const [, runtime] = RUNTIME_OF.find(([entries]) => entries.some((entry) => resolve(entry) === path)) ?? [];
      const importing = () => `${readFileSync(path, 'utf8')}import ${JSON.stringify(resolve(runtime))};`;
      return runtime && { contents: importing(), loader: 'ts' };
    }),
};

/**
 * Less text is parsed sooner. Functions and classes keep their names, for stack traces, which esbuild's minifier can do
 * only at a cost at run time. Lines stay apart, since Node prints the one that threw.
 */
async function shorten(file) {
  const keepNames = { function: true, class: true };
  const { code, errors } = await minify(file, readFileSync(file, 'utf8'), {
    module: true,
    compress: { target: COMMON.target, keepNames },
    mangle: { keepNames },
    codegen: { removeWhitespace: false, asciiOnly: true },
  });
  if (errors.length > 0) throw new Error(`${file}: ${errors[0].message}`);
  writeFileSync(file, code);
}

/** Node opens a few large files much sooner than many small ones, so it gets bundles. */
async function forNode() {
  rmSync('dist/node', { recursive: true, force: true });
  const { metafile } = await build({
    ...COMMON,
    metafile: true,
    entryPoints: [...entriesFor('node'), 'src/cli.ts'],
    platform: 'node',
    outdir: 'dist/node',
    outbase: 'src',
    splitting: true,
    chunkNames: 'chunks/[hash]',
    // Users hand in their own containers and matrices, so those must be the copies they installed. The rest are
    // native, CommonJS, optional or large.
    external: [
      'inversify',
      '#ml-matrix',
      'webgpu',
      'commander',
      'protobufjs',
      'zarrita',
      '@foxglove/wasm-zstd',
      ...Object.keys(manifest.peerDependencies),
    ],
    plugins: [requireMlMatrix, fewChunks],
    logOverride: { 'ignored-bare-import': 'silent' },
  });
  await Promise.all(Object.keys(metafile.outputs).map(shorten));
  writeFileSync('dist/node/LICENSES.txt', licencesOf(Object.keys(metafile.inputs)));
}

/**
 * A minifier keeps the comments in WGSL and kernel source, since to it they are strings. So lines that hold only a
 * comment are emptied, wherever they stand.
 */
const dropComments = ({ path }) => ({ contents: readFileSync(path, 'utf8').replace(/^ *\/\/ .*/gm, ''), loader: 'ts' });

/** A browser gets one file for each module, so that the application's bundler can leave out those it does not use. */
async function forBrowsers() {
  rmSync('dist/browser', { recursive: true, force: true });
  const options = { ...COMMON, platform: 'browser', outdir: 'dist/browser', outbase: '.' };
  const external = Object.keys(manifest.dependencies);
  const entryPoints = entriesFor('default');
  const { metafile } = await build({ ...options, entryPoints, external, metafile: true, write: false });
  const keepApart = ({ kind, path, importer }) => {
    // Each bundler has its own way to a wasm file, so its bytes go into the module that imports it.
    if (kind === 'entry-point' || path.endsWith('.wasm')) return undefined;
    const from = relative('.', importer).replaceAll(sep, '/');
    const own = metafile.inputs[from].imports.find(({ original }) => original === path);
    return { external: true, path: own ? specifier(from, own.path.replace(/\.ts$/, '.js')) : path };
  };
  const plugins = [
    { name: 'keep-apart', setup: (hooks) => hooks.onResolve({ filter: /./ }, keepApart) },
    { name: 'drop-comments', setup: (hooks) => hooks.onLoad({ filter: /\.ts$/ }, dropComments) },
  ];
  await build({ ...options, entryPoints: Object.keys(metafile.inputs), plugins });
}

await Promise.all([forNode(), forBrowsers()]);
if (!process.argv.includes('--no-types')) (await import('./declarations.js')).writeDeclarations();
