// `pnpm bench`: times opyard beside its peers. bench/README.md has the flags and says how to add a suite.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { CONTENDERS } from './harness/contenders.js';
import { installPeers } from './harness/install.js';
import { describeMachine } from './harness/machine.js';
import { readOptions } from './harness/options.js';
import { loadSuite, rowOf } from './harness/suites.js';
import { supervise } from './harness/supervisor.js';
import { tableOf, textOf } from './harness/table.js';

/** A rest before each contender's call of each job would make the other suites take many minutes. */
const RESTED_SUITES = ['core', 'models'];

const options = readOptions(process.argv.slice(2));
const machine = await describeMachine(options.devices);
const devices = options.devices ?? (machine.gpu && !machine.software ? ['cpu', 'gpu'] : ['cpu']);
const record = { command: ['pnpm bench', ...process.argv.slice(2)].join(' '), machine, versions: {}, tables: [] };

console.log(
  [`${machine.cores} cores of ${machine.cpu}`, machine.gpu, `Node ${machine.node}`].filter(Boolean).join('; '),
);
if (!devices.includes('gpu') && machine.software) console.log('The adapter is software; --device gpu times it anyway.');

for (const device of devices) {
  const scale = options.scale ?? (device === 'gpu' && machine.software ? 'smoke' : device);
  const seconds = options.seconds ?? (scale === 'smoke' ? 0 : device === 'gpu' ? 1.5 : 0.7);
  for (const suite of options.suites) {
    const rest = options.rest ?? (device === 'gpu' && scale === 'gpu' && RESTED_SUITES.includes(suite) ? 3 : 0);
    await runSuite({ suite, device, scale, seconds, rest, threads: options.threads });
  }
}
if (record.tables.length === 0) console.error('No job matches. --list prints them, and --suite says where to look.');
const failed = record.tables.some(({ rows }) => rows.some(({ results }) => results.opyard?.error));
process.exitCode = failed || record.tables.length === 0 ? 1 : 0;

async function runSuite(setting) {
  const { title, jobs: all } = await loadSuite(setting);
  const jobs = all.filter(({ name }) => options.wantsJob(name));
  if (jobs.length === 0) return;
  const table = { ...setting, title, rows: jobs.map((job) => rowOf(job, setting)) };
  record.tables.push(table);
  console.log(`\n${setting.suite} on ${setting.device}: ${title}`);
  if (options.list) return console.log(jobs.map(({ name }) => `  ${name}`).join('\n'));

  for (const [name, contender] of Object.entries(CONTENDERS)) {
    if (!contender.devices.includes(setting.device) || !options.wantsContender(name)) continue;
    const entered = jobs.filter((job) => job[contender.key] || (name === 'opyard' && job.measure));
    if (entered.length === 0) continue;
    if (contender.installed) installPeers();
    const limit = options.limit ?? (setting.device === 'gpu' ? 15 : 40);
    for await (const { job, version, absent, ...result } of supervise(name, entered, setting, limit)) {
      if (absent) console.log(`${contender.label} is left out: ${absent}`);
      else table.rows.find((row) => row.job === job).results[name] = result;
      if (version) record.versions[name] = version;
      save();
    }
    console.error(`${contender.label} is done, at ${(performance.now() / 1000).toFixed(0)} s`);
  }
  console.log(textOf(tableOf(table)));
}

/** Written after every result, so that a run that is cut short keeps what it has. */
function save() {
  if (!options.json) return;
  mkdirSync(dirname(options.json), { recursive: true });
  writeFileSync(options.json, `${JSON.stringify(record, null, 1)}\n`);
}
