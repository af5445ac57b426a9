import type { Runtime } from '@opyard/core';
import type { Command } from 'commander';
import { createRuntime, type RuntimeOptions } from '../../../src/index.js';
import { importPlugin } from './import-plugin.js';

/** A runtime for one command, with the plug-ins and threads that the global flags ask for. */
export async function openRuntime(command: Command, options: RuntimeOptions = {}): Promise<Runtime> {
  const { plugin: paths = [], threads } = command.optsWithGlobals<{ plugin?: string[]; threads?: number }>();
  const flagged = await Promise.all(paths.map(importPlugin));
  return createRuntime({ threads, ...options, plugins: [...new Set([...flagged, ...(options.plugins ?? [])])] });
}
