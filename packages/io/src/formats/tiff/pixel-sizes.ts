import { viewOf } from '../../bytes.js';
import { calibrated, type Outline } from '../../outline.js';
import type { Source } from '../../source.js';
import type { Directory } from './directory.js';
import { imageJValue } from './notes.js';
import type { OmeImage } from './ome.js';
import type { Stack } from './stack.js';

type Sizes = Parameters<typeof calibrated>[0];

/** By the value of the tag resolutionUnit. */
const UNITS = [undefined, undefined, 'inch', 'cm', 'mm', 'µm'];
/** The numbers of MetaMorph's settings. */
const [CALIBRATED, X_SIZE, Y_SIZE, UNIT] = [3, 4, 5, 6];

function omeSizes({ pixels }: OmeImage): Sizes {
  const size = (key: string, unit: string) => [Number(pixels[key]), pixels[`${key}Unit`] ?? unit] as const;
  const [Z, Y, X] = ['Z', 'Y', 'X'].map((axis) => size(`PhysicalSize${axis}`, 'µm'));
  return { T: size('TimeIncrement', 's'), Z: Z!, Y: Y!, X: X! };
}

function resolutionSizes(tags: Directory, yUnit?: string, xUnit = yUnit): Sizes {
  return { Y: [1 / tags.first('yResolution', 0), yUnit], X: [1 / tags.first('xResolution', 0), xUnit] };
}

function imageJSizes(tags: Directory, description: string): Sizes {
  // ImageJ escapes characters as Java does.
  const character = (_: string, code: string) => String.fromCharCode(Number.parseInt(code, 16));
  const value = (key: string) => imageJValue(description, key)?.replace(/\\u([\da-f]{4})/gi, character);
  const unit = value('unit');
  return {
    T: [Number(value('finterval')), value('tunit') ?? 's'],
    Z: [Number(value('spacing')), value('zunit') ?? unit],
    ...(unit ? resolutionSizes(tags, value('yunit') ?? unit, unit) : plainSizes(tags)),
  };
}

/** Its settings are pairs of a number and a value, which for these is the offset of a fraction or of a text. */
function metaMorphSizes(source: Source, tags: Directory): Sizes {
  const word = (at: number) => (at > 0 && at + 4 <= source.size ? viewOf(source.read(at, 4)).getUint32(0, true) : 0);
  const { at = 0, count = 0 } = tags.fields.get('metaMorphSettings') ?? {};
  const length = Math.min(count, 1000);
  const settings = new Map(Array.from({ length }, (_, i) => [word(at + 8 * i), word(at + 8 * i + 4)]));
  const [x = 0, y = 0, text = 0] = [X_SIZE, Y_SIZE, UNIT].map((setting) => settings.get(setting));
  const unit = new TextDecoder('latin1').decode(source.read(text + 4, Math.min(word(text), 32))).split('\0')[0];
  const Z = [tags.first('metaMorphPlanes', 0), unit] as const;
  if (!settings.get(CALIBRATED)) return { Z };
  return { Z, Y: [word(y) / word(y + 4), unit], X: [word(x) / word(x + 4), unit] };
}

function plainSizes(tags: Directory): Sizes {
  const [x = 0, y = 0] = tags.numbers('mapScale') ?? [];
  if (x > 0) return { Y: [y], X: [x] };
  const unit = UNITS[tags.first('resolutionUnit', 2)];
  return unit ? resolutionSizes(tags, unit) : {};
}

/** The sizes of a stack's pixels, from the most telling place that has them. */
export function pixelSizesOf(source: Source, { images, description, ome }: Stack): Pick<Outline, 'pixelSizes'> {
  const tags = images.keys().next().value!;
  const fromOme = ome?.[0] && calibrated(omeSizes(ome[0]));
  if (fromOme?.pixelSizes) return fromOme;
  if (description.startsWith('ImageJ=')) return calibrated(imageJSizes(tags, description));
  return calibrated(tags.fields.has('metaMorphPlanes') ? metaMorphSizes(source, tags) : plainSizes(tags));
}
