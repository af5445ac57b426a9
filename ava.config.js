const folders = (...names) => names.map((name) => `packages/tests/${name}/**/*.test.js`);
const except = (patterns) => [...folders('*'), ...patterns.map((pattern) => `!${pattern}`)];

// These need a package registry and Chromium, which a GPU host may lack.
const release = folders('package', 'browser');

const SUITES = {
  default: except(release),
  // What is worth running again on another adapter.
  adapter: except([...release, ...folders('io', 'cli', 'manual', 'surface', 'load', 'cpu')]),
  release,
};

export default {
  files: SUITES[process.env.OPYARD_SUITE ?? 'default'],
  // Dawn cannot load into several threads of one process.
  workerThreads: false,
  concurrency: 2,
  timeout: '5m',
};
