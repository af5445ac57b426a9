// Real functions in which bundlers find something to rewrite. `gives` is each one's result for [-2, 0.5, 3].
const bend = 1000;

export default {
  'the library and constants': {
    config: {
      constants: { bend: 2, n: 10 },
      code(x) {
        const { max, abs, bend, int32 } = this;
        return max(x, 0) + abs(bend * x) + this.float32(int32(x)) * this.n;
      },
    },
    gives: [-16, 1.5, 39],
  },
  'named helpers': {
    config: {
      code(x) {
        const twice = (y) => 2 * y;
        function shifted(y, by) {
          const lifted = (z) => Math.abs(z) + by;
          return twice(lifted(y)) + lifted(-y);
        }
        return shifted(x, 1) + shifted(twice(x), 2);
      },
    },
    gives: [27, 13.5, 36],
  },
  spreads: {
    config: {
      code(x) {
        const [start, more] = [{ a: x, b: 1, c: 2 }, { c: x * x }];
        let r = { ...start, b: 5 };
        if (x > 0) {
          r = { ...r, ...more, a: 7 };
          r.b += x;
        }
        return r.a + 10 * r.b + 100 * r.c;
      },
    },
    gives: [248, 87, 987],
  },
  'tests as numbers': {
    config: { code: (x) => x + ((x > 0 ? 1 : 0) + (x > 1 ? 1 : 0) + (x < 9 ? 0 : 1)) + (x < -Infinity ? 9 : 0) },
    gives: [-2, 1.5, 5],
  },
  'names that are used again': {
    name: 'Vectorize',
    config: {
      signature: '(n)->(n)',
      code(x) {
        const { zeros, n } = this;
        const along = { axis: 0, keepDims: true };
        const total = (row) => {
          let [sum, count] = [0, 0];
          for (let i = 0; i < row.size; i++) [sum, count] = [sum + row.at(i), count + 1];
          return sum * count;
        };
        let y = zeros([n]).add(zeros([n]));
        if (total(x) > 0) {
          y = y.add(x.max(along)).subtract(x.min(along));
          y.set(1, total(y));
        }
        return y;
      },
    },
    gives: [5, 45, 5],
  },
  'a fold': {
    name: 'Scan',
    config: {
      axis: 0,
      constants: { weight: 2 },
      load(x) {
        return { sum: x * this.weight, first: x };
      },
      code: (a, b) => ({ ...a, sum: a.sum + b.sum }),
      store: ({ sum, first }) => sum + first,
    },
    gives: [-6, -5, 1],
  },
};

/** The mistake that a minifier hides: `bend` is the outer variable, not the constant. */
export const mistaken = { constants: { bend: 2 }, code: (x) => x * bend };
