// A recording as data.
import { formatSpec, type DType, type Scalar, type Schedule, type Shape } from '@opyard/compiler';
import type { ArgMode } from '../contract/buffer-args.js';
import type { Stages } from '../primitives/plan.js';

/** Some elements of one allocation. A recording numbers its allocations in the order in which it meets them. */
export interface Access {
  readonly buffer: number;
  readonly dtype: DType;
  readonly shape: Shape;
  readonly strides: readonly number[];
  readonly offset: number;
}

/** A call of a Function, with the calls that its kernel made. */
export interface CallNode {
  readonly kind: 'call';
  readonly function: string;
  readonly device: string;
  readonly kernel: string;
  /** Parsed, with its defaults. */
  readonly config: object;
  /** One for each input: a tensor, a scalar, or null for one left out. A sparse matrix stands as its values. */
  readonly reads: readonly (Access | Scalar | null)[];
  readonly writes: readonly ((Access & { readonly mode: ArgMode }) | null)[];
  readonly calls: readonly RecordedNode[];
  /** For a primitive: the loops that the device runs. */
  readonly schedule?: Schedule;
  /** For a primitive: its code after each stage of the compiler. */
  stages?(): Stages;
}

/** Host data that is written to a tensor. */
export interface WriteNode {
  readonly kind: 'write';
  readonly device: string;
  readonly target: Access;
}

/** A new tensor, which reads as zeros until it is written. */
export interface CreateNode {
  readonly kind: 'create';
  readonly device: string;
  readonly buffer: number;
  readonly bytes: number;
}

/** One kernel launch of a replay. */
export interface RecordedLaunch {
  /** The recorded function's own calls that it serves, in order. */
  readonly functions: readonly string[];
}

/** One thing that happened while a recording was made. */
export type RecordedNode = CallNode | WriteNode | CreateNode;

function accessText(access: Access | Scalar | null): string {
  return typeof access === 'object' && access ? `#${access.buffer} ${formatSpec(access)}` : String(access);
}

function linesOf(node: RecordedNode): string[] {
  if (node.kind === 'create') return [];
  if (node.kind === 'write') return [`${accessText(node.target)} = host data`];
  const results = node.writes.map((each) => accessText(each) + (each?.mode === 'add' ? ' +' : '')).join(', ');
  const call = `${node.function}(${node.reads.map(accessText).join(', ')})`;
  return [
    `${results} = ${call} by ${node.kernel} on ${node.device}`,
    ...node.calls.flatMap(linesOf).map((line) => `  ${line}`),
  ];
}

/** Nodes as text: a line for each call and write, with a kernel's own calls indented under it. */
export const printNodes = (nodes: readonly RecordedNode[]): string => nodes.flatMap(linesOf).join('\n');
