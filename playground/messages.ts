// What the page and its worker say to each other.
import type { DType, Shape, TypedArray } from 'opyard';
import type { Layout, Primitive } from './primitives.js';

/** A sample's name or a user's file. A File is copied on its way, so `id` tells whether it is the same one. */
export interface ImageSource {
  readonly id: number;
  readonly from: string | File;
}

/** Kernel code, with what it needs to run on the image. */
export interface Operator {
  readonly primitive: Primitive;
  readonly layout: Layout;
  readonly code: string;
  readonly config: object;
  readonly gradient: boolean;
}

/** A call of a registered Function. Its inputs are written as in a Function's examples, or name the image. */
export interface Call {
  readonly name: string;
  readonly inputs: readonly unknown[];
  readonly config: object;
}

/** What to show: the image in a layout and, if there is `work`, what the devices make of it. */
export interface Task {
  readonly image: ImageSource;
  readonly layout: Layout;
  readonly work?: Operator | Call;
}

/** The least and the greatest of some values. */
export type Range = readonly [low: number, high: number];

/** A tensor's content, on the host. */
export interface Result {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly values: TypedArray;
  /** Of the finite values, or of their magnitudes if they are complex. */
  readonly range: Range | undefined;
  readonly notFinite: number;
}

/** The place of one device's results on the page. */
export type Panel = `${'cpu' | 'gpu'}${'' | '-gradient'}`;

/** Why a task failed, and where in the code. */
export interface Failure {
  readonly message: string;
  readonly line?: number;
  readonly column?: number;
}

/** What the worker tells of a task as it goes. */
export type Progress =
  | { kind: 'started'; devices: string }
  | { kind: 'input'; image: number; result: Result; notes: string[] }
  | { kind: 'unreadable'; image: number; message: string }
  | { kind: 'computing'; panel: Panel }
  | { kind: 'ran'; panel: Panel; results: Result[]; kernel: string }
  | { kind: 'absent'; panel: Panel; reason: string }
  | { kind: 'compared'; difference?: number; gradientDifference?: number; wgsl: string }
  | { kind: 'timed'; panel: Panel; first: number; warm: number | undefined }
  | ({ kind: 'failed' } & Failure)
  | { kind: 'done' };

/** As much of JSON Schema as chooses a control. */
export interface Schema {
  readonly type?: string;
  readonly anyOf?: readonly Schema[];
  readonly enum?: readonly string[];
  readonly default?: unknown;
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
}

/** What a Function's form is made from. */
export interface Entry {
  readonly doc: string;
  readonly inputs: readonly string[];
  readonly schema: Schema;
  readonly example: Omit<Call, 'name'>;
}

/** Requests that have one answer. */
export type Question = { kind: 'catalogue' } | { kind: 'save'; result: Result; name: string };

/** All that the page can send. 'hurry' says that a newer task is waiting, so that this one need not be timed. */
export type Request = { kind: 'run'; task: Task } | { kind: 'hurry' } | Question;
