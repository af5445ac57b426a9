#!/usr/bin/env node
import { createProgram, guardStdout } from '@opyard/cli';
import { messageOf } from '@opyard/core';
import manifest from '../package.json' with { type: 'json' };
import { createRuntime } from './index.js';

guardStdout();

try {
  await createProgram(createRuntime, manifest.version).parseAsync();
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
