import { OpyardError, messageOf, type Argument, type CallNode, type RecordedNode, type Runtime } from '@opyard/core';
import { wasmOf } from '@opyard/cpu';
import { dispatchesOf, reacquireGpu, standInDevice } from '@opyard/gpu';
import { Option, type Command } from 'commander';
import { collect } from './flags.js';
import { readCall, withInputs } from './inputs.js';
import { openRuntime } from './open-runtime.js';

const STAGES = ['calls', 'tree', 'lowered', 'optimised', 'schedule', 'launches', 'wasm', 'wgsl'] as const;
type Stage = (typeof STAGES)[number];

interface Options {
  readonly device?: string[];
  readonly kernel?: string;
  readonly stage?: Stage[];
  readonly json?: boolean;
}

/** One piece of text. `of` tells it from others of its stage. */
interface Section {
  readonly stage: Stage;
  readonly of?: string;
  readonly text: string;
}

const primitivesIn = (nodes: readonly RecordedNode[]): CallNode[] =>
  nodes.flatMap((node) => (node.kind !== 'call' ? [] : node.stages ? [node] : primitivesIn(node.calls)));

/** Runs `work`, and gives the code that the device got for it. */
function deviceSections(rt: Runtime, device: string, work: () => void): Section[] {
  if (device === 'cpu') return wasmOf(rt, work).map((text, i) => ({ stage: 'wasm', of: `module ${i + 1}`, text }));
  if (device !== 'gpu') return (work(), []);
  const dispatches = dispatchesOf(rt, work);
  const shaders = [...new Set(dispatches.map(({ wgsl }) => wgsl))];
  const lines = dispatches.map(
    ({ wgsl, grid }) => `shader ${shaders.indexOf(wgsl) + 1} on [${grid.join(', ')}] workgroups`,
  );
  return [
    { stage: 'launches', text: lines.join('\n') || 'none' },
    ...shaders.map((text, i): Section => ({ stage: 'wgsl', of: `shader ${i + 1}`, text })),
  ];
}

function sectionsOf(rt: Runtime, device: string, call: () => unknown): Section[] {
  const sections: Section[] = [];
  const last = deviceSections(rt, device, () => {
    using recording = rt.record(call);
    sections.push({ stage: 'calls', text: String(recording) });
    primitivesIn(recording.nodes).forEach((node, i) => {
      for (const [stage, text] of Object.entries(node.stages!()) as [Stage, string][])
        sections.push({ stage, of: `primitive ${i + 1}, ${node.function}`, text });
    });
  });
  return [...sections, ...last];
}

function reportOf(rt: Runtime, name: string, args: Argument[], config: object, device: string, options: Options) {
  const { kernel, stage: wanted = STAGES } = options;
  const explanation = rt.explain(name, args, config, { device, kernel });
  const sections = sectionsOf(rt, device, () => rt.call(name, args, config, { device, kernel }));
  const { name: adapter } = rt.device(device).info;
  return { ...explanation, adapter, sections: sections.filter(({ stage }) => wanted.includes(stage)) };
}

function pageOf(name: string, { device, adapter, kernel, declined, sections }: ReturnType<typeof reportOf>): string {
  const head = [
    `# ${name} on ${device} (${adapter}): kernel '${kernel}'`,
    ...declined.map((each) => `'${each.kernel}' declined: ${each.reason}`),
  ];
  const parts = sections.map(({ stage, of, text }) => `## ${stage}${of ? ` of ${of}` : ''}\n${text.trimEnd()}`);
  return [head.join('\n'), ...parts].join('\n\n');
}

async function explain(name: string, words: string[], options: Options, command: Command): Promise<void> {
  const { device: named, json } = options;
  await using rt = await openRuntime(command, named && !named.includes('gpu') ? { devices: named } : {});
  const devices = named ?? ['cpu', 'gpu'];
  if (devices.includes('gpu') && rt.missingDevices.gpu) await reacquireGpu(rt, { device: standInDevice() });
  const { config, argumentsOn } = readCall(rt, rt.describe(name), words, command);
  const [reports, refusals] = [[] as ReturnType<typeof reportOf>[], [] as OpyardError[]];
  for (const device of devices) {
    try {
      reports.push(reportOf(rt, name, await argumentsOn(device), config, device, options));
    } catch (error) {
      if (named || !(error instanceof OpyardError) || error.code !== 'NO_KERNEL') throw error;
      refusals.push(error);
    }
  }
  if (reports.length === 0) throw refusals[0]!;
  for (const refusal of refusals) console.error(messageOf(refusal));
  console.log(json ? JSON.stringify(reports, null, 2) : reports.map((each) => pageOf(name, each)).join('\n\n'));
}

/** `opyard explain` */
export default (program: Command) =>
  withInputs(program.command('explain'))
    .description("show a call's kernel, its launches and its code at each stage; it needs no GPU")
    .option('--device <type>', 'show only this one; may be repeated', collect)
    .option('--kernel <name>', 'pin a kernel')
    .addOption(new Option('--stage <name>', `show only this; may be repeated: ${STAGES.join(', ')}`).argParser(stageOf))
    .option('--json', 'print it as JSON')
    .action(explain);

function stageOf(word: string, earlier?: string[]): string[] {
  if (STAGES.includes(word as Stage)) return collect(word, earlier);
  throw new OpyardError('BAD_ARGUMENT', `--stage is one of ${STAGES.join(', ')}, not '${word}'.`);
}
