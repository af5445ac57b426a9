import { Runtime, type Plugin } from '@opyard/core';
import { cpuPlugin } from '@opyard/cpu';
import { builtIns } from '@opyard/ops';
import type { Container } from 'inversify';

export interface RuntimeOptions {
  readonly devices?: readonly string[] | undefined;
  readonly plugins?: readonly Plugin[] | undefined;
  readonly threads?: number | undefined;
  readonly prefer?: string | undefined;
  readonly parent?: Container | undefined;
}

export async function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  const { plugins = [], threads, prefer, parent } = options;
  return new Runtime({ plugins: [builtIns, cpuPlugin(threads), ...plugins], prefer, parent });
}
