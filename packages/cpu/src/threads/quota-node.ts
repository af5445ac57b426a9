// Node 20 counts the machine's cores even in a container that may use only some of their time. More threads than that
// spend the quota early, and then all of them stand still until its next period.

// An import of node:fs would load all of Node's streams.
const { readFileSync } = process.getBuiltinModule('node:fs');

/** A file that is missing, or that Node may not read, sets no quota. */
function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Microseconds of CPU time and of the period that they are for, as each version of Linux's control groups has them. */
const QUOTAS = {
  v1: (group: string) => ['quota', 'period'].map((name) => textOf(`/sys/fs/cgroup/cpu${group}/cpu.cfs_${name}_us`)),
  v2: (group: string) => textOf(`/sys/fs/cgroup${group}/cpu.max`).split(' '),
};

/** How many cores' worth of time the process may use: Infinity without a quota. */
export function cpuQuota(): number {
  let cores = Infinity;
  for (const [, controllers, path] of textOf('/proc/self/cgroup').matchAll(/^\d+:([^:]*):(.*)$/gm)) {
    if (controllers && !controllers.split(',').includes('cpu')) continue;
    // Each enclosing group's quota counts too. A container may see its own group as the root, whatever its path.
    for (const names = path!.replace(/\/$/, '').split('/'); names.length > 0; names.pop()) {
      const [quota = 0, period = 0] = QUOTAS[controllers ? 'v1' : 'v2'](names.join('/')).map(Number);
      if (quota > 0 && period > 0) cores = Math.min(cores, quota / period);
    }
  }
  return cores;
}
