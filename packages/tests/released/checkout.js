import { execFileSync, spawnSync } from 'node:child_process';
import { projectIn } from '../manual/project.js';
import { ROOT } from '../support/cli.js';

/** The commit that users have. What was written against it must keep working. */
export const RELEASED = 'c16ff0c3d67c7ffa226c6e799a554e56f6007224';

/** Takes paths of a commit from the history, into a new project in `folder` where `opyard` is the current build. */
export function checkOut(commit, paths, folder) {
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT }).status !== 0) {
    throw new Error(
      `The released commit ${commit} is not in this checkout. These tests need git and the history: git fetch --unshallow`,
    );
  }
  const project = projectIn(folder);
  const input = execFileSync('git', ['archive', commit, ...paths], { cwd: ROOT, maxBuffer: Infinity });
  execFileSync('tar', ['-xf', '-'], { cwd: project, input });
  return project;
}
