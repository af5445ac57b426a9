// The default number of threads in containers, on a pretended machine of 12 cores.
import test from 'ava';
import { resultOf } from './process.js';

async function threadsGiven(machines) {
  const [{ default: fs }, { default: os }] = [await import('node:fs'), await import('node:os')];
  const { readFileSync } = fs;
  let files;
  fs.readFileSync = (path, ...rest) => {
    if (!/^\/(proc|sys)\//.test(path)) return readFileSync(path, ...rest);
    if (path in files) return `${files[path]}\n`;
    throw Object.assign(new Error('no such file'), { code: 'ENOENT' });
  };
  os.availableParallelism = () => 12;
  (await import('node:module')).syncBuiltinESMExports();
  const { createRuntime } = await import('opyard');
  const counts = [];
  for (const machine of machines) {
    files = machine.files;
    const rt = await createRuntime({ devices: ['cpu'], threads: machine.threads });
    counts.push(rt.devices[0].threads);
    await rt.dispose();
  }
  return counts;
}

const v2 = (group, quotas) => ({
  '/proc/self/cgroup': `0::${group}`,
  ...Object.fromEntries(Object.entries(quotas).map(([path, text]) => [`/sys/fs/cgroup${path}/cpu.max`, text])),
});
const v1 = (group, mounted, quota) => ({
  '/proc/self/cgroup': `5:cpuset:/other\n4:cpu,cpuacct:${group}\n1:name=systemd:${group}\n0::/`,
  [`/sys/fs/cgroup/cpu${mounted}/cpu.cfs_quota_us`]: quota,
  [`/sys/fs/cgroup/cpu${mounted}/cpu.cfs_period_us`]: 50_000,
});

const MACHINES = [
  ['no control groups', 12, {}],
  ['no quota', 12, v2('/', { '': 'max 100000' })],
  ['a quota of 3 cores', 3, v2('/', { '': '300000 100000' })],
  ['a quota of 2.5 cores', 2, v2('/', { '': '250000 100000' })],
  ['a quota of half a core', 1, v2('/', { '': '50000 100000' })],
  ['a quota of more cores than there are', 12, v2('/', { '': '6400000 100000' })],
  ['a tighter quota on the pod', 4, v2('/pod/app', { '/pod': '400000 100000', '/pod/app': '800000 100000' })],
  ['a tighter quota on its own group', 5, v2('/pod/app', { '/pod': 'max 100000', '/pod/app': '50000 10000' })],
  ['version 1, and no quota', 12, v1('/', '', -1)],
  ['version 1, and a quota', 6, v1('/jobs/7', '/jobs/7', 300_000)],
  ['version 1, and its own group as the root', 2, v1('/docker/4f2a', '', 100_000)],
  ['a quota, and threads that were asked for', 7, v2('/', { '': '100000 100000' }), 7],
];

const counts = await resultOf(threadsGiven, [MACHINES.map(([, , files, threads]) => ({ files, threads }))]);
for (const [i, [machine, threads]] of MACHINES.entries()) {
  test(`with ${machine}, the threads are ${threads} on cpu`, (t) => t.is(counts[i], threads));
}
