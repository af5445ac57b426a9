import { OpyardError, type Tensor, type TypedArray, type Workspace } from 'opyard';
import { reacquireGpu, wgslOf } from 'opyard/gpu';
import type { Call, ImageSource, Operator, Panel, Progress, Task } from '../messages.js';
import type { Layout } from '../primitives.js';
import { adviceOn, messageOf } from './advice.js';
import { callJob } from './calls.js';
import { largestDifference, resultOf } from './comparison.js';
import type { Devices } from './devices.js';
import { Picture } from './images.js';
import type { Job } from './job.js';
import { gradientOf, operatorJob } from './operators.js';
import { warmTime } from './timing.js';

/** What one device made of a job. It has no `ran` if the device could not run it. */
interface Run {
  readonly wgsl: string[];
  readonly ran?: { panel: Panel; values: TypedArray[]; first: number; call: () => Tensor[] };
}

const shaders = ({ wgsl }: Run) => wgsl.join('\n\n// ---- the next shader ----\n\n');
const difference = (cpu?: Run, gpu?: Run) => cpu?.ran && gpu?.ran && largestDifference(cpu.ran.values, gpu.ran.values);

/** Runs tasks, one at a time, and keeps the image between them. */
export class TaskRunner {
  #image: { id: number; picture: Picture; shown?: Layout } | undefined;

  constructor(
    private readonly devices: Devices,
    private readonly tell: (progress: Progress) => void,
    private readonly hurried: () => boolean,
  ) {}

  async run({ image, layout, work }: Task): Promise<void> {
    this.tell({ kind: 'started', devices: this.devices.summary });
    const picture = await this.#show(image, layout);
    if (picture && work) {
      await this.#compare(work, picture).catch((error: unknown) => {
        const isOperator = 'primitive' in work;
        const failure = isOperator && adviceOn(error, this.devices.rt, work, picture.in(layout).shape);
        this.tell({ kind: 'failed', ...(failure || { message: messageOf(error) }) });
      });
    }
    this.tell({ kind: 'done' });
  }

  async #show({ id, from }: ImageSource, layout: Layout): Promise<Picture | undefined> {
    try {
      if (this.#image?.id !== id) {
        const picture = await Picture.open(this.devices.rt, from);
        this.#image?.picture.dispose();
        this.#image = { id, picture };
      }
      const { picture, shown } = this.#image;
      if (shown !== layout) {
        const result = await resultOf(picture.in(layout));
        this.tell({ kind: 'input', image: id, result, notes: picture.notesOn(layout) });
        this.#image.shown = layout;
      }
      return picture;
    } catch (error) {
      this.tell({ kind: 'unreadable', image: id, message: messageOf(error) });
      return undefined;
    }
  }

  async #compare(work: Operator | Call, picture: Picture): Promise<void> {
    const { rt } = this.devices;
    const isOperator = 'primitive' in work;
    const job = isOperator ? operatorJob(work, picture.in(work.layout)) : callJob(work, (each) => picture.in(each));
    const gradient = isOperator && work.gradient ? gradientOf(rt, job, picture.in(work.layout)) : undefined;
    if (gradient) rt.use(gradient.plugin);
    try {
      await rt.scope(async (scope) => {
        // The CPU goes first: code that would never end is stopped there, and does not reach the GPU, where it cannot be.
        const runs = [await this.#runOn(scope, 'cpu', job), await this.#tryOn(scope, 'gpu', job)];
        if (gradient) runs.push(await this.#tryOn(scope, 'cpu-gradient', gradient.job));
        if (gradient && runs[2]!.ran) runs.push(await this.#tryOn(scope, 'gpu-gradient', gradient.job));
        const [cpu, gpu, cpuGradient, gpuGradient] = runs;
        const wgsl = shaders(gpu!) + (gpuGradient ? `\n\n// ---- the gradient ----\n\n${shaders(gpuGradient)}` : '');
        const gradientDifference = difference(cpuGradient, gpuGradient);
        this.tell({ kind: 'compared', wgsl, difference: difference(cpu, gpu), gradientDifference });
        for (const { panel, call, first } of runs.flatMap(({ ran }) => ran ?? []))
          this.tell({ kind: 'timed', panel, first, warm: await warmTime(rt, call, first, this.hurried) });
      });
    } finally {
      if (gradient) rt.unuse(gradient.plugin);
    }
  }

  /** What fails here is told in its own panel, since the CPU's result still stands. */
  async #tryOn(scope: Workspace, panel: Panel, job: Job): Promise<Run> {
    try {
      return await this.#runOn(scope, panel, job);
    } catch (error) {
      this.tell({ kind: 'absent', panel, reason: error instanceof OpyardError ? error.reason : messageOf(error) });
      if (error instanceof OpyardError && error.code === 'DEVICE_LOST') await reacquireGpu(this.devices.rt);
      return { wgsl: [] };
    }
  }

  async #runOn(scope: Workspace, panel: Panel, job: Job): Promise<Run> {
    const { rt, noGpu } = this.devices;
    const device = panel.startsWith('gpu') ? 'gpu' : 'cpu';
    this.tell({ kind: 'computing', panel });
    const inputs = await job.inputs(scope, device);
    const call = () => scope.call(job.name, inputs, job.config, { device });
    await rt.sync();
    const start = performance.now();
    let outputs: Tensor[] = [];
    const wgsl = wgslOf(rt, () => (outputs = call()));
    if (device === 'gpu' && noGpu) {
      this.tell({ kind: 'absent', panel, reason: `${noGpu} The WGSL below is for WebGPU's default limits.` });
      return { wgsl };
    }
    await rt.sync();
    const first = performance.now() - start;
    const results = await Promise.all(outputs.map(resultOf));
    for (const output of outputs) output.dispose();
    const { kernel } = rt.explain(job.name, inputs, job.config, { device });
    // What is told is given away, and the comparison is still to come.
    const values = results.map((each) => each.values.slice());
    this.tell({ kind: 'ran', panel, results, kernel });
    return { wgsl, ran: { panel, first, call, values } };
  }
}
