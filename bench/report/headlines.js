// The README's tables. Each has chosen jobs, and always the one at which opyard does worst, whose ratio is in bold.
import { figure, slowdownOf, speedupOf } from '../harness/table.js';
import { markdownTable } from './markdown.js';
import { runNamed, sectionsOf } from './runs.js';

/** The README's machines, by how the names of their results begin. */
const MACHINES = { h100: 'NVIDIA H100', epyc: '2 EPYC cores' };

const OPERATORS = {
  'layer-norm': 'LayerNorm, against Add',
  'tiled-product': 'A matrix product, against MatMul',
  attention: 'Causal flash attention, against MatMul',
  'k-means': 'A step of k-means, against MatMul',
};

const MODELS = {
  'gpt2-token-fused': 'GPT-2 small, one token after 512',
  'gpt2-prompt-fused': 'GPT-2 small, a prompt of 512',
  'resnet18-1-fused': 'ResNet-18, one image',
  'resnet18-32-fused': 'ResNet-18, 32 images',
};

const BUILT_INS = {
  'sum-axis1': 'Sum along each row',
  'max-project-z': 'Maximum projection along z',
  matmul: 'MatMul',
  conv3x3: '3x3 convolution',
  'small-call': 'A 16x16 Add',
  'add-constant': 'Adding a constant',
};

const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 0)}x`;

/** A table with a column of ratios for each of `columns`: `[title, ratios by job]`. `worst` picks among ratios. */
function ratioTable(corner, labels, columns, worst) {
  const weakest = columns.map(([, ratios]) => [...ratios].find(([, ratio]) => ratio === worst(...ratios.values()))[0]);
  const cellsOf = (job) =>
    columns.map(([, ratios], i) => (job === weakest[i] ? `**${times(ratios.get(job))}**` : times(ratios.get(job))));
  const jobs = [...new Set([...Object.keys(labels), ...weakest])];
  return [[corner, ...columns.map(([title]) => title)], ...jobs.map((job) => [labels[job] ?? job, ...cellsOf(job)])];
}

const rowsOf = (runs, machine, suite) =>
  runNamed(runs, `${machine}-${suite}`).tables.find((table) => table.suite === suite).rows;
const byJob = (rows, valueOf) => new Map(rows.flatMap((row) => (valueOf(row) ? [[row.job, valueOf(row)]] : [])));
const onEachMachine = (runs, suite, ratioOf) =>
  Object.entries(MACHINES).map(([machine, title]) => {
    const rows = rowsOf(runs, machine, suite);
    return [title, byJob(rows, (row) => ratioOf(row, rows))];
  });

function operators(runs) {
  const againstBuiltIn = (row, rows) => ['add', 'matmul'].includes(row.versus) && slowdownOf(row, rows);
  const columns = onEachMachine(runs, 'operators', againstBuiltIn);
  return markdownTable(ratioTable("Its time over the built-in's", OPERATORS, columns, Math.max));
}

function models(runs) {
  const rows = rowsOf(runs, 'h100', 'models');
  const ratios = byJob(rows, (row) => row.job in MODELS && speedupOf(row, 'reference'));
  const timeOf = (job, contender) => figure(rows.find((row) => row.job === job).results[contender].ms);
  const columns = Object.keys(MODELS).map((job) => [
    timeOf(job, 'opyard'),
    timeOf(job.replace('fused', 'called'), 'torch'),
    timeOf(job, 'torch'),
  ]);
  const titles = ['opyard, ms', 'PyTorch, ms', 'Its CUDA graph, ms'];
  const cells = ratioTable('Float32 on an NVIDIA H100', MODELS, [["Speed over the graph's", ratios]], Math.min);
  return markdownTable(cells.map((row, i) => row.toSpliced(1, 0, ...[titles, ...columns][i])));
}

function peers(runs) {
  const columns = onEachMachine(runs, 'core', (row) => speedupOf(row));
  const all = sectionsOf(runs).flatMap(({ hardware, tables }) =>
    tables.flatMap(({ suite, rows }) =>
      [...byJob(rows, speedupOf)].map(([job, ratio]) => ({ hardware, suite, job, ratio })),
    ),
  );
  const [{ hardware, suite, job, ratio }] = all.toSorted((a, b) => a.ratio - b.ratio);
  const losses = all.filter((each) => each.ratio < 1).length;
  return [
    markdownTable(ratioTable("Speed over the best peer's", BUILT_INS, columns, Math.min)),
    `Over all suites and machines, opyard is slower in ${losses} of the ${all.length} warm timings that had a peer. The weakest is ${times(ratio)}:\n\`${job}\` of the suite \`${suite}\`, on ${hardware}.`,
  ].join('\n\n');
}

/** What writes each table, from the runs. */
export const HEADLINES = { operators, models, peers };
