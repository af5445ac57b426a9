"""What the code of each case of Vectorize, Tiles and Accumulate means, said again in NumPy on whole arrays."""
import numpy as np
import scipy.signal
import scipy.special


def top_k(x, sizes, **_):
    indices = np.argsort(-x, kind='stable')[..., : sizes['k']]
    return np.take_along_axis(x, indices, -1), np.int32(indices)


def set_past_the_end(x, **_):
    x[..., x.shape[-1]] = 1


def causal_attention(q, k, v, constants, **_):
    scores = np.where(np.tri(q.shape[1], dtype=bool), q @ k.mT * constants['scale'], -np.inf)
    return scipy.special.softmax(scores, -1) @ v


def scattered(combine, start, shape, indices, values):
    """`combine.at`, less the indices that are out of range."""
    kept = np.all([(0 <= index) & (index < length) for index, length in zip(indices, shape)], 0)
    result = np.full(shape, start, values.dtype)
    combine.at(result, tuple(index[kept] for index in indices), values[kept])
    return result


def by_label(x, label, shape, combine='add', **_):
    return scattered(*{'add': (np.add, 0), 'max': (np.maximum, -np.inf)}[combine], shape, [label], x)


ATTENTION = """(q, k, v, [b, i]) => {
  const query = q.tile([b, i, 0], [B, D]) * scale, row = { axis: 1, keepDims: true };
  let top = full([B, 1], -Infinity), total = zeros([B, 1]), y = zeros([B, D]);
  for (let j = 0; j < i + B; j += B) {
    const seen = build([B, B], (r, c) => j + c <= i + r);
    const s = where(seen, dot(query, k.tile([b, j, 0], [B, D]).T), -Infinity);
    const next = maximum(top, s.max(row)), p = exp(s - next), fade = exp(top - next);
    [top, total, y] = [next, total * fade + p.sum(row), y * fade + dot(p, v.tile([b, j, 0], [B, D]))];
  }
  return y / total;
}"""

# By the text of `code`.
RESTATEMENTS = {
    '(x, w) => x * rsqrt((x * x).mean() + eps) * w': (
        lambda x, w, constants, **_: x / np.sqrt((x * x).mean(-1, keepdims=True) + constants['eps']) * w
    ),
    '(x) => { const top = x.max(), e = exp(x - top), total = e.sum(); return [e / total, top + log(total)]; }': (
        lambda x, **_: (scipy.special.softmax(x, -1), scipy.special.logsumexp(x, -1))
    ),
    '(x) => x.topK(k)': top_k,
    '(x, rate) => { const y = zeros([n]); for (let i = 0; i < n; i++) '
    'y.set(i, y.at(i - 1) + rate * (x.at(i) - y.at(i - 1))); return y; }': (
        lambda x, rate, **_: np.float32(scipy.signal.lfilter([rate], [1, rate - 1], x))
    ),
    '(x, c) => square(c - x).sum({ axis: 1 }).argMin()': (
        lambda x, c, **_: np.int32(np.square(c - x[:, None]).sum(-1).argmin(-1))
    ),
    '(a, b) => dot(a, b).T': lambda a, b, **_: (a @ b).mT,
    '(x, y) => dot(x, y)': lambda x, y, **_: np.vecdot(x, y),
    '(x) => { x.set(n, 1); return x; }': set_past_the_end,
    ATTENTION: causal_attention,
    '(a, b, bias, [i, j]) => { let y = zeros([32, 16]); for (let k = 0; k < a.shape[1]; k += 8) '
    'y += dot(a.tile([i, k], [32, 8]), b.tile([k, j], [8, 16])); return maximum(y + bias.tile([j], [16]), 0); }': (
        lambda a, b, bias, **_: np.maximum(a @ b + bias, 0)
    ),
    '(x, [i, j]) => x.tile([j, i], [8, 16]).T': lambda x, **_: x.T,
    '(x, y, w) => ({ at: [int32(floor(x * 2)) + 4, int32(floor(y * 2)) + 4], value: w })': (
        lambda x, y, w, shape, **_: scattered(np.add, 0, shape, [np.int32(np.floor(v * 2)) + 4 for v in (x, y)], w)
    ),
    '(x, label) => ({ at: label, value: x })': by_label,
}
