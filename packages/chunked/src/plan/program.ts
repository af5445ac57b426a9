// Writes the task of one block.
import { isScalar, sameShape, type AnyFunction, type Scalar, type Shape } from '@opyard/core';
import { contains, slicesOf, type Box } from '../boxes.js';
import { toJson, type Json } from '../tasks/json.js';
import { builtIn } from '../tasks/run-task.js';
import type { Place, Ref, TaskStep } from '../tasks/task.js';
import { boxThrough, isPlanned, type Planned, type Step, type Stored } from './graph.js';
import { nodeBoxOf, nodeOf, usesOf, type Use } from './uses.js';

/** An input of a call in a task. */
export type Arg = Ref | Scalar | null;

/** The steps of a task, as they are added. */
export class Program {
  readonly steps: TaskStep[] = [];

  /** Calls a Function that has `outputs` outputs. */
  call(fn: AnyFunction, args: readonly Arg[], config: object = {}, outputs = 1): [Ref, ...Ref[]] {
    const { step } = this.add({
      kind: 'call',
      function: fn.name,
      builtIn: builtIn(fn.name) === fn,
      inputs: args.map((arg) => (isScalar(arg) ? { scalar: toJson(arg) } : arg)),
      config: toJson(config) as Record<string, Json>,
    });
    return Array.from({ length: outputs }, (_, output) => ({ step, output })) as [Ref];
  }

  /** The part `inner` of a value that holds `outer`. */
  crop(of: Ref, inner: Box, outer: Box): Ref {
    if (sameShape(inner.shape, outer.shape)) return of;
    return this.add({ kind: 'slice', of, slices: slicesOf(inner, outer).map(([start, stop]) => [start, stop, 1]) });
  }

  /** A value with one axis reversed. */
  flip(of: Ref, axis: number): Ref {
    const slices = Array.from({ length: axis + 1 }, (_, each): [null, null, number] => [
      null,
      null,
      each < axis ? 1 : -1,
    ]);
    return this.add({ kind: 'slice', of, slices });
  }

  view(kind: 'reshape' | 'broadcast', of: Ref, shape: Shape): Ref {
    return this.add({ kind, of, shape });
  }

  add(step: TaskStep): Ref {
    return { step: this.steps.push(step) - 1, output: 0 };
  }
}

/** The steps that compute a box of `last`, and its outputs among them. */
export function programOf(
  last: Step,
  box: Box,
  placeOf: (array: Stored) => Place,
): { steps: TaskStep[]; results: Ref[] } {
  const program = new Program();
  const done: (Use & { readonly refs: Ref[] })[] = [];
  function partOf(array: Planned, part: Box): Ref {
    const [node, own] = [nodeOf(array), nodeBoxOf(array, part)];
    const { refs, extent } = done.find((use) => use.node === node && contains(use.valid, own))!;
    if (array.kind === 'stored') return program.crop(refs[0]!, part, extent);
    return program.crop(refs[array.output]!, part, boxThrough(array.axes, array, extent));
  }
  function refsOf({ node, extent, needs }: Use): Ref[] {
    if (!('inputs' in node)) return [program.add({ kind: 'read', ...placeOf(node), dtype: node.dtype, ...extent })];
    const args = node.inputs.map((input, i) =>
      isPlanned(input) ? (needs[i] ? partOf(input, needs[i]) : null) : input,
    );
    return node.emit(program, args, extent);
  }
  for (const use of usesOf(last, box, false)) done.push({ ...use, refs: refsOf(use) });
  return { steps: program.steps, results: done.at(-1)!.refs };
}
