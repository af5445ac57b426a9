import { bytesOf, bytesOfArray, dtypeWith, encodeArray, kindOf, partsOf } from '@opyard/core';
import { elementsOf, unpackBits } from '../../bytes.js';
import { badFile } from '../../format.js';
import type { Source } from '../../source.js';
import { RAW, type Expand } from './compression.js';
import { DIFFERENCES, NO_PREDICTOR, isEmpty, rowBytesOf, type Page } from './page.js';

/** Undoes the differencing of neighbours in each row. Sums wrap, as the differences did. */
function accumulate(cells: Uint8Array, rowLength: number, stride: number): void {
  for (let row = 0; row < cells.length; row += rowLength) {
    for (let i = row + stride; i < row + rowLength; i++) cells[i]! += cells[i - stride]!;
  }
}

/** A block's rows as little-endian elements. */
function restore(raw: Uint8Array, page: Page, rows: number, littleEndian: boolean): Uint8Array {
  const { dtype, samples, predictor } = page;
  const [width, rowLength] = [bytesOf(dtype), page.blockWidth * samples];
  if (page.bits % 8 !== 0) return bytesOfArray(unpackBits(raw, rows, rowLength, page.bits));
  if (predictor === NO_PREDICTOR) return bytesOfArray(elementsOf(raw, dtype, littleEndian));
  const own = new Uint8Array(raw);
  if (predictor === DIFFERENCES) {
    const cells = elementsOf(own, dtypeWith('uint', width)!, littleEndian);
    accumulate(cells as Uint8Array, rowLength, samples);
    return bytesOfArray(cells);
  }
  // The predictor for floats lays a row out as all its high bytes, then the next bytes, and so on.
  accumulate(own, rowLength * width, samples);
  return own.map((_, at) => {
    const inRow = at % (rowLength * width);
    return own[at - inRow + (width - 1 - (inRow % width)) * rowLength + Math.floor(inRow / width)]!;
  });
}

/** Fills a page with the value that GDAL notes for no data, which is what its empty blocks hold. */
function fillWithNoData({ dtype, noData }: Page, into: Uint8Array): void {
  if (!noData) return;
  const text = noData.trim().replace(/inf$/i, 'Infinity');
  const [value, kind] = [Number(text), kindOf(dtype)];
  if (value === 0 || (kind !== 'float' && kind !== 'complex' && !Number.isInteger(value))) return;
  const values = dtype.endsWith('int64')
    ? BigInt64Array.of(BigInt(/^-?\d+$/.test(text) ? text : value))
    : Float64Array.of(value, 0).subarray(0, partsOf(dtype));
  const element = bytesOfArray(encodeArray(values, dtype));
  into.set(element);
  for (let filled = element.length; filled < into.length; filled *= 2) into.copyWithin(filled, 0, filled);
}

/** Decodes a page into `into`, which holds zeros. */
export function readPage(file: Source, page: Page, littleEndian: boolean, expand: Expand, into: Uint8Array): void {
  const { width, height, depth, blockWidth, blockHeight, blockDepth, samples, jpeg } = page;
  const [pixel, rowBytes] = [samples * bytesOf(page.dtype), rowBytesOf(page)];

  function readBlock(index: number, plane: number, front: number, top: number, left: number): void {
    const [start, slices] = [page.offsets[index]!, Math.min(blockDepth, depth - front)];
    if (start === 0) throw badFile('It is damaged: a strip or tile lies in its header.');
    const keptRows = Math.min(blockHeight, height - top);
    const rows = (slices - 1) * blockHeight + keptRows;
    const size = rows * rowBytes;
    const packed = file.read(start, Math.min(page.byteCounts[index] ?? Infinity, page.codec === RAW ? size : Infinity));
    const room = Math.max(size, Math.min(blockDepth * blockHeight * rowBytes, packed.length * page.codec.ratio));
    const raw = expand(packed, { size, room, width: blockWidth, samples, jpeg });
    if (raw.length < size) throw badFile(`It is truncated: a strip or tile has ${raw.length} of its ${size} bytes.`);
    const block = restore(raw.subarray(0, size), page, rows, littleEndian);
    const kept = Math.min(blockWidth, width - left) * pixel;
    for (let slice = 0; slice < slices; slice++) {
      const firstRow = (plane * depth + front + slice) * height + top;
      for (let row = 0; row < keptRows; row++) {
        const from = (slice * blockHeight + row) * blockWidth * pixel;
        into.set(block.subarray(from, from + kept), ((firstRow + row) * width + left) * pixel);
      }
    }
  }

  fillWithNoData(page, into);
  let index = 0;
  for (let plane = 0; plane < page.planes; plane++) {
    for (let front = 0; front < depth; front += blockDepth) {
      for (let top = 0; top < height; top += blockHeight) {
        for (let left = 0; left < width; left += blockWidth, index++) {
          if (!isEmpty(page, index)) readBlock(index, plane, front, top, left);
        }
      }
    }
  }
}
