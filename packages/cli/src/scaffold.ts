// The handle has a fixed name, since a Function may be named like a global or like one of the imports.
const plugin = (pack: string, name: string) => /* js */ `\
import { defineFunction, definePlugin, kernel, z } from 'opyard';

export const forward = defineFunction({
  name: '${name}',
  doc: 'x where it is positive, and slope * x elsewhere.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['float16', 'float32', 'float64'],
  config: z.object({ slope: z.number().default(0.01).describe('The slope below 0.') }),
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[-2, 3]], config: { slope: 0.25 }, outputs: [[-0.5, 3]] }],
  // Derives ${name}Grad from the kernel.
  gradient: 'auto',
});

const portable = kernel(forward, 'any', {
  calc: (inputs, outputs, { config, calc }) =>
    calc('Map', inputs, outputs, {
      constants: config,
      // This is compiled for every device and dtype. \`this\` has the constants, and functions such as exp.
      code(x) {
        return x > 0 ? x : this.slope * x;
      },
    }),
});

export default definePlugin({ name: '${pack}', functions: [forward], kernels: [portable] });
`;

const types = (name: string) => /* ts */ `
// Gives rt.call('${name}', ...) its types.
declare module 'opyard' {
  interface KnownFunctions {
    ${name}: typeof forward;
  }
}
`;

const tests = (name: string, main: string) => /* js */ `\
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createRuntime } from 'opyard';
import { checkFunction } from 'opyard/testing';
import plugin from '${main}';

// What every kernel must give, in plain code: one flat array for each output.
const references = {
  ${name}: ([x], { slope }) => [x.data.map((value) => (value > 0 ? value : slope * value))],
};

const rt = await createRuntime({ plugins: [plugin] });
const devices = rt.devices.map(({ type }) => type).join(' and ');
after(() => rt.dispose());

for (const name of ['${name}', '${name}Grad']) {
  test(\`\${name} passes its checks on \${devices}\`, async (t) => {
    const { ok, failures, notes } = await checkFunction(rt, name, { reference: references[name] });
    for (const note of notes) t.diagnostic(note);
    assert.ok(ok, failures.map(({ message }) => message).join('\\n'));
  });
}
`;

const TSCONFIG = {
  compilerOptions: {
    target: 'es2022',
    module: 'nodenext',
    strict: true,
    skipLibCheck: true,
    types: [],
    declaration: true,
    outDir: 'dist',
  },
  files: ['plugin.ts'],
};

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

const jsonText = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** What a new package is made from. `opyard` is where npm gets opyard from. */
export type Blueprint = Readonly<Record<'pack' | 'name' | 'opyard' | 'version', string> & { typescript: boolean }>;

/** The files of a new plug-in package, by name. */
export function scaffold({ pack, name, opyard, version, typescript }: Blueprint): Record<string, string> {
  const main = typescript ? './dist/plugin.js' : './plugin.js';
  const building = typescript && { build: 'tsc', pretest: 'tsc', precheck: 'tsc', prepack: 'tsc' };
  const json = {
    name: pack,
    version: '0.1.0',
    type: 'module',
    exports: main,
    files: [typescript ? 'dist' : 'plugin.js'],
    scripts: { ...building, test: 'node --test', check: `opyard check ${main}` },
    // A plug-in must use the application's copy of opyard, and not bring one of its own.
    peerDependencies: { opyard: `^${version}` },
    devDependencies: { opyard, ...(typescript && { typescript: '>=5.9' }) },
  };
  return {
    'package.json': jsonText(json),
    ...(typescript
      ? { 'plugin.ts': plugin(pack, name) + types(name), 'tsconfig.json': jsonText(TSCONFIG) }
      : { 'plugin.js': plugin(pack, name) }),
    'plugin.test.js': tests(name, main),
    'README.md': readme(pack, name),
    '.gitignore': typescript ? 'node_modules\ndist\n' : 'node_modules\n',
  };
}
