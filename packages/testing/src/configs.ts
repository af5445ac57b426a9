// Other configs than an example's, from the schema: each differs from it in one key.
import { propertiesOf, type Schema } from '@opyard/core';
import type { Subject } from './subject.js';
import type { Case } from './values.js';
import { caseOf, leadingDType, measure, shapesOf, type Variant } from './variants.js';

function alternatives(key: string, property: Schema, value: unknown): readonly unknown[] {
  // Shapes vary with the inputs, and `commutative` is a promise about the example's own code.
  if (/shape$/i.test(key) || key === 'commutative') return [];
  if (property.type === 'boolean') return [!value];
  if (property.enum) return key === 'dtype' ? ['float32', 'int32'] : property.enum;
  if (key === 'axis') return [0, -1];
  if (key === 'axes') return [[0], [1, 0]];
  if (typeof value === 'number') return [property.type === 'number' ? 1.5 * value + 0.125 : value + 1];
  if (!Array.isArray(value) || value.length === 0 || !value.every(Number.isInteger)) return [];
  return [value.with(-1, (value.at(-1) as number) + 1)];
}

/** An example under each other config that the Function takes, in other shapes if it needs them. */
export function reconfigured(subject: Subject, example: Case): Case[] {
  const shapes = shapesOf(example);
  const side = Math.max(2, ...shapes.flat());
  const fallbacks = [shapes, shapes.map((shape) => [2, ...shape]), shapes.map((shape) => shape.map(() => side))];
  return Object.entries(propertiesOf(subject.rt.describe(subject.fn.name))).flatMap(([key, property]) => {
    const value = (example.config as Record<string, unknown>)[key] ?? property.default;
    const others = alternatives(key, property, value).filter((other) => String(other) !== String(value));
    return others.flatMap((other) => {
      const changed = { inputs: example.inputs, config: { ...example.config, [key]: other } };
      const variant = fallbacks
        .map((each): Variant => ({
          example: changed,
          shapes: each,
          dtype: leadingDType(example),
          fill: 'tiled',
          seed: 0,
        }))
        .find((each) => measure(subject, each) !== undefined);
      return variant ? [caseOf(variant)] : [];
    });
  });
}
