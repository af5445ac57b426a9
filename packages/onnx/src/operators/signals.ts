// ONNX holds a complex number as a last axis of two, and a real one as a last axis of one.
import { normalizeAxis, type Tensor } from '@opyard/core';
import { Concat, Conj, Fft, Imag, Multiply, Real, Take } from '@opyard/ops';
import { badFile } from '../errors.js';
import type { Call, Operators, Recordable } from '../run/operator.js';
import { table } from '../run/value.js';
import { sliceAlong } from './axes.js';
import { padded } from './movement.js';

function joined(call: Call, x: Tensor): Tensor {
  const [parts, last] = [x.shape.at(-1), x.shape.length - 1];
  if (parts !== 1 && parts !== 2) throw badFile('The last axis of its input must have a length of 1 or 2.');
  const dtype = x.dtype === 'float64' ? 'complex128' : 'complex64';
  const real = sliceAlong(x, last, 0);
  return parts === 1
    ? call.cast(real, dtype)
    : call.map('(re, im) => complex(re, im)', [real, sliceAlong(x, last, 1)], {}, dtype);
}

function parted(call: Call, z: Tensor, isReal = false): Tensor {
  const parts = (isReal ? [Real] : [Real, Imag]).map((fn) => call.one(fn, [z]).reshape([...z.shape, 1]));
  return call.cast(call.one(Concat, parts, { axis: -1 }), call.value(0).dtype);
}

/** Cut, or padded with zeros, to a length along an axis. */
const fitted = (call: Call, z: Tensor, axis: number, length: number) =>
  padded(
    call,
    z,
    z.shape.map((own, each) => [0, each === axis ? length - own : 0]),
    call.cast(call.from([0], 'float32', []), z.dtype),
  );

const halfOf = (length: number) => Math.floor(length / 2) + 1;

function dft(call: Call): Tensor {
  const { shape } = call.value(0);
  const axis = normalizeAxis(call.opset < 20 ? call.int('axis', 1) : call.number(2, -2), shape.length);
  const [inverse, isHalf] = [call.flag('inverse'), call.flag('onesided')];
  const length = call.number(1, inverse && isHalf ? 2 * (shape[axis]! - 1) : shape[axis]);
  // ONNX's tests hold each element to its own relative error, which those near zero meet only in double precision.
  const z = joined(call, call.cast(call.tensor(0), 'float64'));
  if (inverse && isHalf) {
    const half = fitted(call, z, axis, halfOf(length));
    const mirrored = call.one(Conj, [sliceAlong(half, axis, [length - halfOf(length), 0, -1])]);
    return parted(call, call.one(Fft, [call.one(Concat, [half, mirrored], { axis })], { axes: axis, inverse }), true);
  }
  const spectrum = call.one(Fft, [fitted(call, z, axis, length)], { axes: axis, inverse });
  return parted(call, isHalf ? sliceAlong(spectrum, axis, [0, halfOf(length)]) : spectrum);
}

function stft(call: Call): Tensor {
  const [step, length] = [call.number(1), call.number(3, call.values[2]?.shape[0])];
  const z = call.value(0).shape.length === 2 ? call.tensor(0) : joined(call, call.tensor(0));
  const count = 1 + Math.floor((z.shape[1]! - length) / step);
  const frames = call.one(
    Take,
    [z, call.generate('([i, j]) => i * step + j', [], [count, length], { step }, 'int32')],
    { axis: 1 },
  );
  const spectra = call.one(Fft, [call.has(2) ? call.one(Multiply, [frames, call.tensor(2)]) : frames]);
  return parted(call, call.flag('onesided', true) ? sliceAlong(spectra, 2, [0, halfOf(length)]) : spectra);
}

/** A window that is a sum of cosines with these weights. */
const cosines =
  (...weights: number[]): Recordable =>
  (call) => {
    const size = call.number(0);
    const turn = (2 * Math.PI) / (call.flag('periodic', true) ? size : size - 1);
    const values = table(size, (i) => weights.reduce((sum, weight, k) => sum + weight * Math.cos(k * i * turn), 0));
    return call.from(values, call.dtype('output_datatype', 'float32'));
  };

function melWeights(call: Call): Tensor {
  const [bands, length, rate] = [call.number(0), call.number(1), call.number(2)];
  const [low, high] = [3, 4].map((input) => 2595 * Math.log10(1 + call.number(input) / 700)) as [number, number];
  const edges = table(bands + 2, (i) => {
    const hertz = 700 * (10 ** ((low + (i * (high - low)) / (bands + 2)) / 2595) - 1);
    return Math.floor(((length + 1) * hertz) / rate);
  });
  const weights = table(halfOf(length) * bands, (k) => {
    const [bin, band] = [Math.floor(k / bands), k % bands];
    const [first, peak, last] = edges.slice(band, band + 3) as [number, number, number];
    return bin === peak ? 1 : Math.max(0, bin < peak ? (bin - first) / (peak - first) : (last - bin) / (last - peak));
  });
  return call.from(weights, call.dtype('output_datatype', 'float32'), [halfOf(length), bands]);
}

/** Fourier transforms and their windows. */
export const SIGNALS: Operators = {
  DFT: dft,
  STFT: stft,
  HannWindow: cosines(0.5, -0.5),
  HammingWindow: cosines(25 / 46, -21 / 46),
  BlackmanWindow: cosines(0.42, -0.5, 0.08),
  MelWeightMatrix: melWeights,
};
