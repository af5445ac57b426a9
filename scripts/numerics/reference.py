"""Judges results for measure.js against the C library's long double functions, which have 11 more bits than float64.

Each request is a line of JSON, then the arguments and the results as float64 arrays. The answer is a line of JSON.
"""
import json
import sys

import numpy as np

assert np.finfo(np.longdouble).nmant > 52, 'This needs a long double that is wider than float64.'
np.seterr(all='ignore')


def erf(x):
    """From the series of erf(x) e^(x^2), whose terms all have one sign."""
    x = np.clip(x, -7, 7)
    term = total = x
    for n in range(1, 140):
        term = term * (2 * x * x) / (2 * n + 1)
        total = total + term
    return total * np.exp(-x * x) / np.sqrt(np.arctan(np.longdouble(1)))


def judge(name, dtype, flushes, args, got):
    info = np.finfo(dtype)
    exact = (erf if name == 'erf' else getattr(np, name))(*(arg.astype(np.longdouble) for arg in args))
    nearest = exact.astype(dtype)
    exponent = np.maximum(np.frexp(exact)[1] - 1, info.minexp)
    errors = np.abs(got - exact) / np.ldexp(np.longdouble(1), exponent - info.nmant)
    # Infinities, NaN and exact zeros must be the very same, with their signs.
    same = np.where(np.isnan(nearest), np.isnan(got), (got == nearest) & (np.signbit(got) == np.signbit(nearest)))
    special = ~np.isfinite(nearest) | ~np.isfinite(got) | (exact == 0)
    errors = np.where(special, np.where(same, 0, np.inf), errors)
    if flushes:
        for values in (*args, exact):
            errors[(values != 0) & (np.abs(values) < info.smallest_normal)] = 0
    at = np.argmax(errors)
    where = f'{[float(arg[at]) for arg in args]} gives {got[at]}, not {nearest[at]}'
    return {'error': float(errors[at]) if np.isfinite(errors[at]) else 'Infinity', 'where': where}


while line := sys.stdin.buffer.readline():
    request = json.loads(line)
    columns = [np.frombuffer(sys.stdin.buffer.read(8 * request['count'])) for _ in range(request['arity'] + 1)]
    print(json.dumps(judge(request['name'], request['dtype'], request['flushes'], columns[:-1], columns[-1])), flush=True)
