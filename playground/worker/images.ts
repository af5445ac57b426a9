import type { Runtime, Tensor } from 'opyard';
import type { Layout } from '../primitives.js';
import { SAMPLES, SIDE } from '../samples.js';
import { readImage } from './image-files.js';

/** Kernel code from `[height, width, channels]` to a layout. Where alpha has no place, the image is laid over white. */
function conversion(channels: number, layout: Layout): string {
  const colour = channels < 3 ? 'x.at(i, j, 0)' : 'x.at(i, j, c)';
  const grey = channels < 3 ? colour : '(x.at(i, j, 0) + x.at(i, j, 1) + x.at(i, j, 2)) / 3';
  const alpha = channels % 2 === 0 ? `x.at(i, j, ${channels - 1})` : '1';
  const overWhite = (level: string) => `${level} * ${alpha} + (1 - ${alpha})`;
  if (layout === 'grey') return `(x, [i, j]) => ${overWhite(grey)}`;
  return `(x, [i, j, c]) => ${layout === 'rgb' ? overWhite(colour) : `c === 3 ? ${alpha} : ${colour}`}`;
}

/** The page's image, as float32 on the CPU, in each layout that has been asked for. */
export class Picture {
  readonly #layouts = new Map<Layout, Tensor>();

  private constructor(
    private readonly rt: Runtime,
    private readonly pixels: Tensor,
    private readonly notes: readonly string[],
    private readonly transparent: boolean,
  ) {}

  /** A sample by its name, or a file. */
  static async open(rt: Runtime, from: string | File): Promise<Picture> {
    if (typeof from === 'string') {
      const { code, channels } = SAMPLES[from]!;
      return new Picture(rt, rt.call('Generate', [], { shape: [SIDE, SIDE, channels], code })[0], [], false);
    }
    const { pixels, notes } = await readImage(rt, from);
    const channels = pixels.shape[2]!;
    const opacity = () =>
      rt.scope(async () =>
        pixels.T.slice([channels - 1, channels])
          .min()
          .toArray(),
      );
    return new Picture(rt, pixels, notes, channels % 2 === 0 && Number(await opacity()) < 1);
  }

  in(layout: Layout): Tensor {
    if (!this.#layouts.has(layout)) {
      const [height, width, channels] = this.pixels.shape as [number, number, number];
      const shape = layout === 'grey' ? [height, width] : [height, width, layout.length];
      const config = { shape, code: conversion(channels, layout), dtype: 'float32' } as const;
      this.#layouts.set(layout, this.rt.call('Generate', [this.pixels], config)[0]);
    }
    return this.#layouts.get(layout)!;
  }

  /** How the values in a layout differ from the file's. */
  notesOn(layout: Layout): string[] {
    const flattened = this.transparent && layout !== 'rgba';
    return [...this.notes, ...(flattened ? ['Transparent pixels are laid over white. RGBA keeps their alpha.'] : [])];
  }

  dispose(): void {
    for (const tensor of [this.pixels, ...this.#layouts.values()]) tensor.dispose();
  }
}
