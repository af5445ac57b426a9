// Conv and its gradients as products of three matrices for each group: the filters, the patches and the results.
import type { DType, Device, Tensor } from '@opyard/core';
import { addressOf } from '@opyard/cpu';
import { Copy } from '@opyard/ops';
import { multiply, turned, type Tools } from '../products/multiply.js';
import type { Geometry } from './geometry.js';
import { blocksOf, pixelsOf, prepareMover, type Block, type Direction } from './patches.js';

/** The images, the filters and the results of Conv. For a gradient, two of them are gradients. All are contiguous. */
export type Operands = Readonly<Record<'x' | 'w' | 'y', Tensor>>;

/** Computes one of the operands from the other two. */
export type Method = (tools: Tools, operands: Operands) => void;

/** A block of images or of results, with the channels first. */
const partOf = (tensor: Tensor, [images, rows, columns]: Block) =>
  tensor.slice(images, null, rows, columns).transpose([1, 0, 2, 3]);

/** The matrices of a block, [groups, channels / groups, pixels]. They are a copy only if it has several images. */
const matricesOf = (tensor: Tensor, block: Block, { groups }: Geometry) =>
  partOf(tensor, block).reshape([groups, -1, pixelsOf(block)]);

const filtersOf = (w: Tensor, { groups, depth }: Geometry) => w.reshape([groups, -1, depth]);

function multiplyInto(tools: Tools, a: Tensor, b: Tensor, tensor: Tensor, block: Block, g: Geometry): void {
  const [[first, last]] = block;
  if (last - first === 1) return multiply(tools, a, b, matricesOf(tensor, block, g));
  const part = partOf(tensor, block);
  using dense = tools.empty(part.shape, part.dtype);
  multiply(tools, a, b, dense.reshape([g.groups, -1, pixelsOf(block)]));
  tools.calc(Copy, [dense], [part]);
}

/** Plans a pass over the blocks, which lends `visit` each one's patches, and moves them before or after that. */
function planBlocks(device: Device, dtype: DType, g: Geometry, direction: Direction) {
  const blocks = blocksOf(g);
  const move = prepareMover(device, dtype, direction, g, blocks[0]!);
  const sizeOf = (block: Block) => g.groups * g.depth * pixelsOf(block);
  return ({ empty }: Tools, x: Tensor, visit: (patches: Tensor, block: Block, index: number) => void) => {
    using room = empty([g.isPointwise ? 0 : sizeOf(blocks[0]!)], dtype);
    blocks.forEach((block, index) => {
      using patches = g.isPointwise
        ? matricesOf(x, block, g)
        : room.slice([0, sizeOf(block)]).reshape([g.groups, g.depth, -1]);
      if (!g.isPointwise && direction === 'gather') move(addressOf(x), addressOf(room), block);
      visit(patches, block, index);
      if (direction === 'scatter') move(addressOf(x), addressOf(room), block);
    });
  };
}

/** Computes `y`. */
export function planResults(device: Device, dtype: DType, g: Geometry): Method {
  const eachBlock = planBlocks(device, dtype, g, 'gather');
  return (tools, { x, w, y }) =>
    eachBlock(tools, x, (patches, block) => multiplyInto(tools, filtersOf(w, g), patches, y, block, g));
}

/** Computes `w`. */
export function planFilters(device: Device, dtype: DType, g: Geometry): Method {
  const eachBlock = planBlocks(device, dtype, g, 'gather');
  return (tools, { x, w, y }) =>
    eachBlock(tools, x, (patches, block, index) => {
      using results = matricesOf(y, block, g);
      multiply(tools, results, turned(patches), filtersOf(w, g), index > 0 ? 'add' : 'assign');
    });
}

/** Computes `x`. */
export function planImages(device: Device, dtype: DType, g: Geometry): Method {
  if (g.isPointwise) {
    const blocks = blocksOf(g);
    return (tools, { x, w, y }) => {
      for (const block of blocks) {
        using results = matricesOf(y, block, g);
        multiplyInto(tools, turned(filtersOf(w, g)), results, x, block, g);
      }
    };
  }
  const eachBlock = planBlocks(device, dtype, g, 'scatter');
  return (tools, { x, w, y }) => {
    tools.calc(Copy, [tools.empty([], dtype).broadcastTo(x.shape)], [x]);
    eachBlock(tools, x, (patches, block) => {
      using results = matricesOf(y, block, g);
      multiply(tools, turned(filtersOf(w, g)), results, patches);
    });
  };
}
