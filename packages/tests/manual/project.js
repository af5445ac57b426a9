import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../support/cli.js';

/** A new project in `folder`, where `opyard` is the current build. */
export function projectIn(folder) {
  const project = join(folder, 'project');
  mkdirSync(join(project, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(project, 'node_modules/opyard'), 'junction');
  // Node finds the other packages one folder up.
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  return project;
}

let modules = 0;

/** Runs code as a module of a project. It runs in this process, since starting one costs more than most blocks do. */
export function runModule(project, code) {
  const file = join(project, `block-${modules++}.js`);
  writeFileSync(file, code);
  return import(pathToFileURL(file).href);
}
