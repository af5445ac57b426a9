"""What each piece of kernel code in the cases means, said again in NumPy, which cannot run the code itself.

A restatement is found by the code's whole text, so changed or new code has no reference until one is written.
"""
from itertools import accumulate

import numpy as np

import blocks


def collatz_steps(n):
    steps = 0
    while n != 1 and steps < 1000:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


def recurrence(a, b, **_):
    """y[i] = a[i] * y[i - 1] + b[i], wrapping in the inputs' dtype."""
    return np.array(list(accumulate(zip(a[1:], b[1:]), lambda y, pair: pair[0] * y + pair[1], initial=b[0])))


# By the texts of `load`, `code` and `store`, those that there are.
RESTATEMENTS = {
    ('(x, y, t) => x + (y - x) * t',): lambda x, y, t, **_: x + (y - x) * t,
    ('(x) => x > 0 ? Math.sqrt(x) : -x * x',): lambda x, **_: np.where(x > 0, np.sqrt(x), -x * x),
    ('(a, b) => [a + b, a < b]',): lambda a, b, **_: (a + b, a < b),
    ('(x) => { let p = 0; for (let k = 0; k < 4; k++) p = p * x + k; return p; }',): (
        lambda x, **_: np.polyval(np.arange(4, dtype=x.dtype), x)
    ),
    (
        '(n) => { let v = n, steps = int32(0); for (let k = 0; k < 1000; k++) { if (v === 1) break; '
        'v = v % 2 === 0 ? v >> 1 : 3 * v + 1; steps += 1; } return steps; }',
    ): lambda n, dtype, **_: np.vectorize(collatz_steps, [dtype])(n),
    ('(v) => [v % 7, remainder(v, 7), floorDivide(v, 7)]',): lambda v, **_: (np.fmod(v, 7), v % 7, v // 7),
    ('(x) => x + 2000013',): lambda x, **_: x + 2000013,
    ('(x) => x + 2000023',): lambda x, **_: x + 2000023,
    ('(x, [i, j]) => x.at(j, i) - x.at(j - 1, i)',): lambda x, **_: np.diff(x, axis=0, prepend=x.dtype.type(0)).T,
    (
        '(a, v, [i]) => { let sum = 0; for (let k = 0; k < a.shape[1]; k++) sum += a.at(i, k) * v.at(k); return sum; }',
    ): lambda a, v, **_: a @ v,
    ('(x, index) => x.atClamped(index.with(1, index[1] + 1)) / x.shape[1]',): (
        lambda x, **_: np.pad(x, [(0, 0), (0, 1)], 'edge')[:, 1:] / x.shape[1]
    ),
    ('return input1 + input2;',): lambda x, axis, **_: x.sum(axis),
    ('return plus(input1, input2);', 'function plus(a, b) { return a + b; }'): lambda x, axis, **_: x.sum(axis),
    ('(a, b) => a',): lambda x, axis, **_: x.take(0, axis),
    ('(a, b) => b',): lambda x, axis, **_: x.take(-1, axis),
    ('(a, b) => a * b',): lambda x, axis, **_: x.prod(axis),
    (
        '(x, index) => ({ best: x, index })',
        '(a, b) => b.best > a.best || (b.best === a.best && b.index < a.index) ? b : a',
        '(r) => int32(r.index)',
    ): lambda x, axis, **_: np.int32(x.argmax(axis)),
    ('(a, b) => (a - b) * (a - b)', '(a, b) => a + b', '(s) => sqrt(s)'): (
        lambda a, b, axis, **_: np.linalg.norm(a - b, axis=axis)
    ),
    (
        '(x) => ({ n: float32(1), mean: x, m2: 0 })',
        '(a, b) => { const n = a.n + b.n, d = b.mean - a.mean; '
        'return { n, mean: a.mean + d * b.n / n, m2: a.m2 + b.m2 + d * d * a.n * b.n / n }; }',
        '(r) => [r.mean, 1 / sqrt(r.m2 / r.n + eps)]',
    ): lambda x, axis, constants, **_: (x.mean(axis), 1 / np.sqrt(x.var(axis) + constants['eps'])),
    ('(a, b) => ({ a, b })', '(p, q) => ({ a: p.a * q.a, b: q.a * p.b + q.b })', '(r) => r.b'): recurrence,
    ('(a, b) => b === 0 ? a : b',): lambda x, **_: x[np.maximum.accumulate(np.where(x, np.arange(len(x)), 0))],
    **{(code,): restatement for code, restatement in blocks.RESTATEMENTS.items()},
}


def restatement_of(config):
    """The reference for a config that holds kernel code, or None."""
    pieces = [config[key] for key in ('load', 'code', 'store') if key in config]
    return RESTATEMENTS.get(tuple(text for piece in pieces for text in (piece.values() if isinstance(piece, dict) else [piece])))
