// Fetches ONNX's node tests into .adapters, from conda-forge's `onnx` package alone.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installFromConda } from './conda.js';

const VERSION = '1.21.0';
const ADAPTERS = fileURLToPath(new URL('../.adapters', import.meta.url));

/** It has a folder for each case. */
export const NODE_TESTS = join(ADAPTERS, `onnx-${VERSION}`);

if (!existsSync(NODE_TESTS)) {
  mkdirSync(ADAPTERS, { recursive: true });
  const draft = mkdtempSync(`${NODE_TESTS}-`);
  try {
    const prefix = join(draft, 'env');
    installFromConda(prefix, ['--no-deps', `onnx=${VERSION}`]);
    const python = readdirSync(join(prefix, 'lib')).find((name) => name.startsWith('python'));
    renameSync(join(prefix, 'lib', python, 'site-packages/onnx/backend/test/data/node'), NODE_TESTS);
  } catch (error) {
    // Two test files may fetch at once.
    if (!existsSync(NODE_TESTS)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
