// Finds other shapes that a Function takes. Nothing says how its inputs' axes relate, so lengths are changed in
// groups that are likely to belong together, and `infer` tells which changes hold.
import { sizeOf, type Shape } from '@opyard/core';
import { pick, type Random } from './random.js';

/** The shapes of one call: those of its tensor inputs, and those in its config. */
export type Shapes = readonly Shape[];

/** How many elements a call's arguments have in all, or undefined if the Function refuses the shapes. */
export type Measure = (shapes: Shapes) => number | undefined;

/** Changes the lengths of one group of axes. */
type Group = (change: (length: number) => number) => Shapes;

const KINDS = {
  /** No length is a multiple of a vector's or a tile's. */
  odd: { lengths: [3, 5, 7, 9, 11, 13], most: 1200 },
  /** Kernels have fast paths for these. */
  even: { lengths: [4, 8, 16, 32, 64], most: 6000 },
  /** More than one workgroup. */
  medium: { lengths: [17, 35, 67, 131, 259, 521], most: 12_000 },
  /** One axis that is longer than a workgroup can hold. */
  long: { lengths: [1031, 2053, 4099, 9001], most: 60_000 },
  /** Enough to be shared between threads. */
  large: { lengths: [33, 130, 263, 515, 70_001], most: 300_000 },
} as const;

/** A kind of shapes. 'higher' and 'lower' have another rank; 'single' has lengths of 1. */
export type ShapeKind = keyof typeof KINDS | 'same' | 'empty' | 'single' | 'higher' | 'lower';

function groupsOf(shapes: Shapes): Group[] {
  const axes = shapes.flatMap((shape, owner) =>
    shape.map((length, axis) => ({ owner, axis, length, fromEnd: shape.length - axis })),
  );
  type Axis = (typeof axes)[number];
  const relations: ((a: Axis, b: Axis) => boolean)[] = [
    (a, b) => a.length === b.length,
    (a, b) => a.length === b.length && a.fromEnd === b.fromEnd,
    (a, b) => a.length === b.length && a.axis === b.axis,
    (a, b) => a.fromEnd === b.fromEnd,
    (a, b) => a === b,
  ];
  const sets = axes.flatMap((a) => [
    ...relations.map((related) => axes.filter((b) => related(a, b))),
    // A pair, such as the inner axes of a product.
    ...axes.filter((b) => b.owner > a.owner && b.length === a.length).map((b) => [a, b]),
  ]);
  const distinct = new Map(sets.map((set) => [set.map((each) => axes.indexOf(each)).join(), set]));
  return Array.from(
    distinct.values(),
    (set) => (change) =>
      shapes.map((shape, owner) =>
        shape.map((length, axis) =>
          set.some((each) => each.owner === owner && each.axis === axis) ? Math.max(0, change(length)) : length,
        ),
      ),
  );
}

const ATTEMPTS = 40;

/** Shapes of a kind, starting from ones that hold. Undefined if none is found. */
export function shapesOfKind(kind: ShapeKind, start: Shapes, measure: Measure, random: Random): Shapes | undefined {
  if (kind === 'same') return start;
  const holds = (shapes: Shapes) =>
    String(shapes.map(sizeOf)) !== String(start.map(sizeOf)) && measure(shapes) !== undefined;
  if (kind === 'higher' || kind === 'lower') {
    const rerank = (shape: Shape) => (kind === 'higher' ? [3, ...shape] : shape.slice(1));
    return [start.map(rerank), start.map((shape, i) => (i ? shape : rerank(shape)))].find(holds);
  }
  if (kind === 'empty') {
    const found = groupsOf(start)
      .map((group) => group(() => 0))
      .filter(holds);
    return pick(random, found);
  }
  const { lengths, most } = kind === 'single' ? { lengths: [1], most: Infinity } : KINDS[kind];
  let shapes = start;
  for (let attempt = 0; attempt < ATTEMPTS && shapes.some((shape) => shape.length); attempt++) {
    // Groups come from the lengths as they are now, so that two that became equal by chance can part again.
    const group = pick(random, groupsOf(shapes));
    const length = pick(random, lengths);
    const changes = [() => length, ...(length > 1 ? [(n: number) => n + length - 1, (n: number) => n * length] : [])];
    const next = changes.map(group).find((each) => (measure(each) ?? Infinity) < most);
    // Only the small kinds may shrink again; the others are there for their size.
    if (next && (most < 2000 || length === 1 || measure(next)! > measure(shapes)!)) shapes = next;
  }
  return shapes === start ? undefined : shapes;
}

/** Shapes that are smaller than these, the most daring first. */
export function smallerShapes(shapes: Shapes): Shapes[] {
  const cuts = [() => 1, ...[2, 4, 8, 32, 128, 1024].map((part) => (n: number) => n - Math.floor(n / part))];
  const groups = groupsOf(shapes);
  const smaller = [
    shapes.map((shape) => shape.map((length) => Math.min(length, 1))),
    ...[...cuts, () => 2, () => 3, (n: number) => Math.max(1, n - 1)].flatMap((cut) =>
      groups.map((group) => group((n) => Math.min(n, cut(n)))),
    ),
  ];
  const distinct = new Map(smaller.map((each) => [JSON.stringify(each), each]));
  distinct.delete(JSON.stringify(shapes));
  return [...distinct.values()];
}
