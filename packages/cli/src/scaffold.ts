// The handles have fixed names, since a Function may be named like a global or like one of the imports.
const plugin = (pack: string, name: string) => /* js */ `\
import { broadcastShapes, defineFunction, definePlugin, kernel, resultType, z } from 'opyard';

const dtypes = ['float16', 'float32', 'float64'];
const config = z.object({ slope: z.number().default(0.01).describe('The slope below 0.') });

export const forward = defineFunction({
  name: '${name}',
  doc: 'x where it is positive, and slope * x elsewhere.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes,
  config,
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[-2, 3]], config: { slope: 0.25 }, outputs: [[-0.5, 3]] }],
  gradient: '${name}Grad',
});

export const backward = defineFunction({
  name: '${name}Grad',
  doc: 'The gradient of ${name}.',
  inputs: ['dy', 'x'],
  outputs: ['dx'],
  dtypes,
  config,
  infer: ([dy, x]) => [{ shape: broadcastShapes(dy.shape, x.shape), dtype: resultType(dy, x) }],
});

// The code is compiled for every device and dtype. It sees the config's numbers by name.
const elementwise = (fn, code) =>
  kernel(fn, 'any', { calc: (xs, ys, { config, calc }) => calc('Map', xs, ys, { code, constants: config }) });

export default definePlugin({
  name: '${pack}',
  functions: [forward, backward],
  kernels: [
    elementwise(forward, '(x) => x > 0 ? x : slope * x'),
    elementwise(backward, '(dy, x) => x > 0 ? dy : slope * dy'),
  ],
});
`;

const TEST = /* js */ `\
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createRuntime } from 'opyard';
import { checkFunction } from 'opyard/testing';
import plugin from './plugin.js';

const rt = await createRuntime({ plugins: [plugin] });
const devices = rt.devices.map(({ type }) => type).join(' and ');
after(() => rt.dispose());

for (const { name } of plugin.functions) {
  test(\`\${name} passes its checks on \${devices}\`, async (t) => {
    const { ok, failures, notes } = await checkFunction(rt, name);
    for (const note of notes) t.diagnostic(note);
    assert.ok(ok, failures.map(({ message }) => message).join('\\n'));
  });
}
`;

const readme = (pack: string, name: string) => `\
# ${pack}

An opyard plug-in with the Functions ${name} and ${name}Grad. \`npm test\` checks them on every device.

\`\`\`js
import { createRuntime } from 'opyard';
import plugin from '${pack}';

const rt = await createRuntime({ plugins: [plugin] });
const [y] = rt.call('${name}', [rt.tensor([-2, 3])]);
console.log(await y.toArray());
\`\`\`
`;

/** The files of a new plug-in package, by name. `opyard` is where npm gets opyard from. */
export function scaffold(pack: string, name: string, opyard: string, version: string): Record<string, string> {
  const json = {
    name: pack,
    version: '0.1.0',
    type: 'module',
    exports: './plugin.js',
    files: ['plugin.js'],
    scripts: { test: 'node --test', check: 'opyard check ./plugin.js' },
    // A plug-in must use the application's copy of opyard, and not bring one of its own.
    peerDependencies: { opyard: `^${version}` },
    devDependencies: { opyard },
  };
  return {
    'package.json': `${JSON.stringify(json, null, 2)}\n`,
    'plugin.js': plugin(pack, name),
    'plugin.test.js': TEST,
    'README.md': readme(pack, name),
    '.gitignore': 'node_modules\n',
  };
}
