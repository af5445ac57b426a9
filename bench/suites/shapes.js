import { lazily } from '../harness/check.js';
import { bytesOf, input } from '../harness/inputs.js';
import { addConstant, alone, cumSum, sideFor, sum, transpose } from '../jobs/arrays.js';

const SIZES = {
  cpu: { primes: [4093, 4099], long: 2 ** 22, cube: [257, 255, 251] },
  gpu: { primes: [8191, 8209], long: 2 ** 24, cube: [409, 401, 397] },
  smoke: { primes: [61, 67], long: 2 ** 10, cube: [17, 15, 13] },
};

/** A matrix plus a row or a column. */
function addBroadcast(x, shape) {
  const columns = x.shape[1];
  return {
    inputs: [x, input(shape)],
    bytes: 2 * bytesOf(x),
    expected: (a, b) => lazily(a.length, (i) => a[i] + b[shape[0] === 1 ? i % columns : Math.floor(i / columns)]),
    tolerance: 1e-6,
    opyard: (rt, a, b) => rt.call('Add', [a, b]),
  };
}

/** Rows that are each compared, per byte, with the first. */
function group(operation, jobs) {
  const [square, ...awkward] = Object.entries(jobs).map(([name, job]) => ({
    name: `${operation}-${name}`,
    ...alone(job),
  }));
  return [square, ...awkward.map((job) => ({ ...job, versus: square.name, target: { slowdown: 2.5 } }))];
}

export default {
  title: 'Awkward shapes, orders and dtypes against the square float32 case',
  jobs({ scale }) {
    const side = sideFor(scale);
    const { long } = SIZES[scale];
    const [square, tall, wide] = [input([side, side]), input([long, 3]), input([3, long])];
    const [primes, cube] = [input(SIZES[scale].primes), input(SIZES[scale].cube)];
    const columnMajor = input([side, side], { order: 'F' });
    const [uint8, int64] = ['uint8', 'int64'].map((dtype) => input([side, side], { dtype }));
    return [
      ...group('add', {
        square: addConstant(square),
        'column-major': addConstant(columnMajor),
        row: addBroadcast(square, [1, side]),
        column: addBroadcast(square, [side, 1]),
        primes: addConstant(primes),
        'tall-row': addBroadcast(tall, [1, 3]),
        'tall-column': addBroadcast(tall, [long, 1]),
        'wide-column': addBroadcast(wide, [3, 1]),
        uint8: addConstant(uint8),
        int64: addConstant(int64),
      }),
      ...group('sum', {
        square: sum(square, 1),
        'column-major-axis0': sum(columnMajor, 0),
        'column-major-axis1': sum(columnMajor, 1),
        'primes-axis0': sum(primes, 0),
        'primes-axis1': sum(primes, 1),
        'tall-axis0': sum(tall, 0),
        'tall-axis1': sum(tall, 1),
        'wide-axis0': sum(wide, 0),
        'wide-axis1': sum(wide, 1),
        'middle-axis': sum(cube, 1),
        'uint8-axis0': sum(uint8, 0),
        'uint8-axis1': sum(uint8, 1),
        'int64-axis0': sum(int64, 0),
        'int64-axis1': sum(int64, 1),
      }),
      ...group('transpose', {
        square: transpose(square),
        primes: transpose(primes),
        tall: transpose(tall),
        wide: transpose(wide),
        uint8: transpose(uint8),
        int64: transpose(int64),
      }),
      ...group('cumsum', {
        square: cumSum(square, 1),
        'square-axis0': cumSum(square, 0),
        primes: cumSum(primes, 1),
        'tall-axis0': cumSum(tall, 0),
        'tall-axis1': cumSum(tall, 1),
        'middle-axis': cumSum(cube, 1),
      }),
    ];
  },
};
