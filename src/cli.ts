#!/usr/bin/env node
import { createProgram } from '@opyard/cli';
import { messageOf } from '@opyard/core';
import manifest from '../package.json' with { type: 'json' };
import { createRuntime } from './index.js';

// A reader that has seen enough, such as `head`, is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await createProgram(createRuntime, manifest.version).parseAsync();
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
