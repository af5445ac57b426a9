import type { Plugin, Runtime } from '@opyard/core';
import type { Command } from 'commander';
import { importPlugin } from './import-plugin.js';

interface RuntimeOptions {
  readonly devices?: readonly string[];
  readonly plugins?: readonly Plugin[];
  readonly threads?: number | undefined;
}

/** Makes a runtime with every built-in Function. */
export type CreateRuntime = (options: RuntimeOptions) => Promise<Runtime>;

/** What the program holds for all of its commands. */
interface Globals {
  readonly createRuntime: CreateRuntime;
  readonly plugin?: string[];
  readonly threads?: number;
  readonly native?: boolean;
}

/** A runtime for one command, with the plug-ins and threads that the global flags ask for. */
export async function openRuntime(command: Command, options: RuntimeOptions = {}): Promise<Runtime> {
  const { createRuntime, plugin: paths = [], threads, native } = command.optsWithGlobals<Globals>();
  const flagged = await Promise.all(paths.map(importPlugin));
  // It comes first, so that the user's own kernels override its.
  if (native) flagged.unshift(await (await import('@opyard/native')).nativeKernels());
  return createRuntime({ threads, ...options, plugins: [...new Set([...flagged, ...(options.plugins ?? [])])] });
}
