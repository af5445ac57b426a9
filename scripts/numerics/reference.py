"""Judges results for measure.js against the C library's long double functions, which have 11 more bits than float64.

Each request is a line of JSON, then the arguments and the results as float64 arrays. The answer is a line of JSON.
"""
import ctypes
import ctypes.util
import json
import sys

import numpy as np

assert np.finfo(np.longdouble).nmant > 52, 'This needs a long double that is wider than float64.'
np.seterr(all='ignore')


class LongDouble(ctypes.c_longdouble):
    """ctypes would round a result of the class itself to a Python float."""


def of_libm(name):
    """For the functions that NumPy lacks."""
    function = getattr(ctypes.CDLL(ctypes.util.find_library('m')), f'{name}l')
    function.argtypes, function.restype = [ctypes.c_longdouble], LongDouble
    return lambda x: np.frombuffer(b''.join(bytes(function(each)) for each in x.astype(float).tolist()), np.longdouble)


OTHERS = {'rsqrt': lambda x: 1 / np.sqrt(x), **{name: of_libm(name) for name in ('erf', 'erfc', 'lgamma')}}


def judge(name, dtype, flushes, args, got):
    info = np.finfo(dtype)
    exact = (OTHERS.get(name) or getattr(np, name))(*(arg.astype(np.longdouble) for arg in args))
    nearest = exact.astype(dtype)
    size = np.abs(exact)
    if name == 'lgamma':
        # Between the poles it is a difference, which has zeros. There the error counts against what is subtracted.
        size = np.where(args[0] < 0, np.maximum(size, np.maximum(1, OTHERS[name](1 - args[0]))), size)
    exponent = np.maximum(np.frexp(size)[1] - 1, info.minexp)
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
