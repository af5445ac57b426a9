// The tools that rewrite a user's code, each as a function from a module's text to what the tool makes of it.
import { transform } from 'esbuild';
import { minify } from 'terser';
import { build } from 'vite';

const esbuild = (options) => async (text) => (await transform(text, { format: 'esm', ...options })).code;
const terser = (options) => async (text) => (await minify(text, { module: true, ...options })).code;

const vite =
  ({ keepNames, ...options }) =>
  async (text) => {
    const source = {
      name: 'source',
      resolveId: (id) => (id === 'entry.js' ? id : null),
      load: (id) => (id === 'entry.js' ? text : null),
    };
    const rolldownOptions = { input: 'entry.js', preserveEntrySignatures: 'strict', output: { keepNames } };
    const settings = { write: false, modulePreload: false, rolldownOptions, ...options };
    return (await build({ configFile: false, logLevel: 'error', plugins: [source], build: settings })).output[0].code;
  };

const both = (first, second) => async (text) => second(await first(text));

export const BUNDLERS = {
  'esbuild with keepNames': esbuild({ keepNames: true }),
  'esbuild for es2017': esbuild({ target: 'es2017' }),
  'esbuild, minified, with keepNames, for es2017': esbuild({ minify: true, keepNames: true, target: 'es2017' }),
  Vite: vite({}),
  'Vite, not minified, for es2017': vite({ minify: false, target: 'es2017' }),
  'Vite with keepNames, for es2017': vite({ keepNames: true, target: 'es2017' }),
  terser: terser({}),
  'terser in three passes, after esbuild': both(
    esbuild({ keepNames: true, target: 'es2017' }),
    terser({ ecma: 2020, compress: { passes: 3 } }),
  ),
};

/** What a module's text exports. */
export const imported = (text) => import(`data:text/javascript,${encodeURIComponent(text)}`);
