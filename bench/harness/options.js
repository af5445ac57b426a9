import { parseArgs } from 'node:util';
import { CONTENDERS } from './contenders.js';
import { SUITES, matcherOf } from './suites.js';

const USAGE = `pnpm bench [flags]

  --suite A,B      ${SUITES.join(', ')} or all (default: core)
  --job A,B        only these jobs; * matches anything, as in 'sum-*'
  --device A,B     cpu, gpu (default: the CPU, and the GPU unless it is software)
  --peers A,B      ${Object.keys(CONTENDERS).slice(1).join(', ')}, all (default) or none
  --scale S        the sizes meant for a cpu or a gpu, or tiny ones: smoke (default: the device's)
  --threads N      for opyard and each peer that can be told (default: every core)
  --seconds S      how long each job is sampled (default: 0.7 on the CPU, 1.5 on the GPU)
  --rest SECONDS   also time one call after so long with no work (default: 3 for core and models on a real GPU, else 0)
  --limit SECONDS  for one contender's calls of a job, without start-up and data (default: 40 on the CPU, 15 on the GPU)
  --json FILE      also write the results there
  --list           print the jobs and run nothing`;

/** The command line, checked. Prints the usage and exits when it is wrong, or when asked to. */
export function readOptions(args) {
  try {
    return parse(args.filter((arg) => arg !== '--'));
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

function parse(args) {
  const texts = ['suite', 'job', 'device', 'peers', 'scale', 'threads', 'seconds', 'rest', 'limit', 'json'];
  const flags = Object.fromEntries(texts.map((name) => [name, { type: 'string' }]));
  const { values } = parseArgs({ args, options: { ...flags, list: { type: 'boolean' }, help: { type: 'boolean' } } });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const choose = (flag, known) => {
    const chosen = values[flag]?.split(',');
    const unknown = chosen?.find((name) => !known.includes(name));
    if (unknown !== undefined) throw new Error(`--${flag} takes ${known.join(', ')}, not '${unknown}'.`);
    return chosen;
  };
  const amount = (flag, pattern = /^\d*\.?\d+$/, expected = 'a number') => {
    if (values[flag] === undefined) return undefined;
    if (!pattern.test(values[flag])) throw new Error(`--${flag} takes ${expected}, not '${values[flag]}'.`);
    return Number(values[flag]);
  };
  const suites = choose('suite', [...SUITES, 'all']) ?? ['core'];
  const peers = choose('peers', [...Object.keys(CONTENDERS), 'all', 'none']) ?? ['all'];
  return {
    suites: suites.includes('all') ? SUITES : suites,
    devices: choose('device', ['cpu', 'gpu']),
    scale: choose('scale', ['cpu', 'gpu', 'smoke'])?.[0],
    threads: amount('threads', /^[1-9]\d*$/, 'a whole number'),
    seconds: amount('seconds'),
    rest: amount('rest'),
    limit: amount('limit'),
    json: values.json,
    list: values.list,
    wantsJob: matcherOf(values.job ?? '*'),
    wantsContender: (name) => name === 'opyard' || peers.includes('all') || peers.includes(name),
  };
}
