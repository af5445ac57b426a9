import { z } from '@opyard/core';
import { badFile, quoted } from '../format.js';
import { calibrated, type Outline } from '../outline.js';
import { parsed } from './metadata.js';

const TRANSFORMS = z.array(z.object({ scale: z.array(z.number()).optional() })).optional();
const AXIS = z.union([z.object({ name: z.string(), unit: z.string().nullish() }), z.string()]);
const IMAGE = z.object({
  axes: z.array(AXIS).optional(),
  datasets: z.array(z.object({ path: z.string(), coordinateTransformations: TRANSFORMS })).min(1),
  coordinateTransformations: TRANSFORMS,
});

/** What an OME-Zarr image says of one of its levels. */
export type Level = Pick<Outline, 'axes' | 'pixelSizes' | 'levels'> & { readonly path: string };

/** A level of the image in a group's attributes, or undefined if they hold none. */
export function levelOf(attributes: unknown, level: number): Level | undefined {
  type Attributes = { ome?: Attributes; multiscales?: unknown[] } | null | undefined;
  // Version 0.5 moved them under a key of their own.
  const first = ((attributes as Attributes)?.ome ?? (attributes as Attributes))?.multiscales?.[0];
  if (!first) return undefined;
  const { axes = [], datasets, coordinateTransformations: shared = [] } = parsed(IMAGE, first);
  const dataset = datasets[level];
  if (!dataset) throw badFile(`It has no level ${level}: its levels are 0 to ${datasets.length - 1}.`);
  const { path, coordinateTransformations: own = [] } = dataset;
  if (path.split(/[/\\]/).some((part) => part === '' || part === '..')) {
    throw badFile(`The path of its level, ${quoted(path)}, does not lie inside it.`);
  }
  const scales = [...own, ...shared].flatMap(({ scale }) => (scale ? [scale] : []));
  const described = axes.map((axis, at) => {
    const { name, unit } = typeof axis === 'string' ? { name: axis, unit: undefined } : axis;
    const size = unit ? scales.reduce((product, scale) => product * scale[at]!, 1) : NaN;
    return [/^[tczyx]$/i.test(name) ? name.toUpperCase() : 'Q', [size, unit ?? undefined]] as const;
  });
  const letters = described.map(([letter]) => letter).join('');
  return {
    path,
    levels: datasets.length,
    ...(letters && { axes: letters }),
    ...calibrated(Object.fromEntries(described)),
  };
}
