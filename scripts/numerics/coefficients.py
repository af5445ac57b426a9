"""Derives the polynomials and split constants of the kernel language's maths. Needs mpmath and NumPy.

    python3 scripts/numerics/coefficients.py | npx prettier --parser typescript \\
      > packages/compiler/src/library/coefficients.ts
"""
import json
import sys

import mpmath as mp
import numpy as np

mp.mp.prec = 200
PRECISION = {'float32': 24, 'float64': 53}
TINY = mp.mpf(2) ** -30
LN2 = mp.log(2)
GRID = 500
# P(x) is written as Even(x^2) + x Odd(x^2): two chains of operations that a processor can overlap.
IN_HALVES = {'erfRoot'}


def rounded(value, bits):
    with mp.workprec(bits):
        return +value


def split(value, *widths):
    """Numbers of the given widths in bits, which add up to the value."""
    parts = []
    for width in widths:
        parts.append(rounded(value - sum(parts), width))
    return parts


def minimax(target, weight, low, high, count):
    """Remez's exchange on a grid: the coefficients that minimise the worst weighted error, and that error."""
    grid = [low + (high - low) * (1 - mp.cospi(mp.mpf(i) / GRID)) / 2 + TINY / 7 for i in range(GRID + 1)]
    values, weights = [target(x) for x in grid], [weight(x) for x in grid]
    nodes = [round(GRID * (i + 0.6) / (count + 1)) for i in range(count + 1)]
    for _ in range(12):
        rows = [[grid[n] ** j for j in range(count)] + [(-1) ** i / weights[n]] for i, n in enumerate(nodes)]
        coefficients = list(mp.lu_solve(mp.matrix(rows), mp.matrix([values[n] for n in nodes])))[:count]
        errors = [w * (mp.polyval(coefficients[::-1], x) - v) for x, v, w in zip(grid, values, weights)]
        peaks = [0]
        for i, error in enumerate(errors):
            if (error > 0) != (errors[peaks[-1]] > 0):
                peaks.append(i)
            elif abs(error) > abs(errors[peaks[-1]]):
                peaks[-1] = i
        while len(peaks) > count + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
        if peaks == nodes or len(peaks) <= count:
            break
        nodes = peaks
    return coefficients, max(map(abs, errors))


def odd(function, high):
    """function(x) = x + x z P(z), where z = x^2."""
    ratio = lambda z: function(mp.sqrt(z)) / mp.sqrt(z)
    return lambda z: (ratio(z) - 1) / z, lambda z: z / ratio(z), TINY, mp.mpf(high) ** 2


def polynomials(dtype):
    """By name: what P stands for, the weight of its error, its range, and its length in float32 and float64, if it is used there."""
    atanh = lambda z: mp.atanh(mp.sqrt(z)) / mp.sqrt(z)
    erf = lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z)
    cos = lambda z: mp.cos(mp.sqrt(z))
    quarter = mp.pi / 4 + 0.001
    single = dtype == 'float32'
    erfc_rest = lambda a: (1 + 2 * a) * mp.erfc(a) * mp.exp(a * a) - 1
    stirling = lambda x: (mp.loggamma(x) - (x - 0.5) * (mp.log(x) - 1) - (mp.log(2 * mp.pi) - 1) / 2) * x
    lgamma = lambda t: mp.loggamma(2 + t) / (t * (1 + t))
    return {
        'exp': (lambda r: (mp.expm1(r) - r) / r**2, lambda r: abs(r**2 / mp.expm1(r)), -0.3467, 0.3467, 5, 10),
        'log': (lambda z: 2 * (atanh(z) - 1) / z, lambda z: z / 2, TINY, 0.02944, 3, 7),
        'pow': (lambda z: (3 * atanh(z) - 3 - z) / z**2, lambda z: z**2 / 3, TINY, 0.02944, 3, 8),
        'sin': (*odd(mp.sin, quarter), 3, 6),
        'cos': (lambda z: (cos(z) - 1 + z / 2) / z**2, lambda z: z**2 / cos(z), TINY, quarter**2, 3, 6),
        'tan': (*odd(mp.tan, quarter), 7, 14),
        'asin': (*odd(mp.asin, 0.5), 5, 12),
        'atan': (*odd(mp.atan, 0.5), 5, 12),
        'erf': (lambda z: erf(z) - 1, lambda z: 1 / erf(z), TINY, 1, None, 12),
        'erfc': (
            lambda u: mp.log(mp.erfc(1 + u)),
            lambda u: mp.erfc(1 + u) + mp.mpf(2) ** (4 - PRECISION[dtype]),
            0,
            5,
            None,
            18,
        ),
        'erfRoot': (
            lambda a: (4 * (1 - mp.erfc(a) ** 0.25) - 2 * a / mp.sqrt(mp.pi)) / a**2,
            # The added term keeps the root so small at the end that erf is exactly 1 there.
            lambda a: a**2 * (mp.erfc(a) ** 0.75 + 3e-6) / mp.erf(a),
            TINY,
            4,
            9,
            None,
        ),
        # Of u - 1/2, where u = a / (a + 4).
        'erfcRest': (
            lambda t: erfc_rest(4 * (0.5 + t) / (0.5 - t)) / (0.5 + t),
            lambda t: 0.5 + t,
            TINY - 0.5,
            *((0.22, 10, None) if single else (0.375, None, 22)),
        ),
        'lgamma': (lgamma, lambda t: 1 / lgamma(t), -1, 1, 13, 28),
        # Of 1 / x^2.
        'stirling': (lambda z: stirling(1 / mp.sqrt(z)), lambda z: mp.sqrt(z) + 0.01, TINY, 1 / 9, 3, 10),
        'logSinc': (lambda z: mp.log(mp.sincpi(mp.sqrt(z))) / z, lambda z: z, TINY, 0.25, 6, 13),
    }


def constants(dtype):
    bits = PRECISION[dtype]
    half = bits // 2
    # A quadrant's number times each of the first three parts of pi/2 must be exact.
    part = 12 if dtype == 'float32' else 31
    return {
        'ln2': split(LN2, half, bits),
        'twoThirdsLog2e': split(2 / (3 * LN2), half, bits),
        'log10of2': split(mp.log10(2), half, bits),
        'log10e': split(1 / mp.log(10), half, bits),
        'quarterPi': split(mp.pi / 4, half, bits),
        'halfPi': split(mp.pi / 2, part, part, part, bits),
    }


def turn_words(count):
    with mp.workprec(32 * count + 64):
        return [int(mp.floor(mp.mpf(2) ** (32 * i) / (2 * mp.pi))) % 2**32 for i in range(count)]


tables = {'POLYNOMIALS': {}, 'SPLITS': {}}
for index, dtype in enumerate(PRECISION):
    shortest = lambda values: [float(str(np.dtype(dtype).type(float(value)))) for value in values]
    for name, (target, weight, low, high, *counts) in polynomials(dtype).items():
        if not counts[index]:
            continue
        coefficients, error = minimax(target, weight, mp.mpf(low), mp.mpf(high), counts[index])
        print(f'{name} {dtype}: {float(error * 2 ** PRECISION[dtype]):.3f} ULP', file=sys.stderr)
        pieces = {'Even': coefficients[::2], 'Odd': coefficients[1::2]} if name in IN_HALVES else {'': coefficients}
        for suffix, piece in pieces.items():
            tables['POLYNOMIALS'].setdefault(name + suffix, {})[dtype] = shortest(piece)
    for name, parts in constants(dtype).items():
        tables['SPLITS'].setdefault(name, {})[dtype] = [float(part) for part in parts]

print(f"""// Written by scripts/numerics/coefficients.py, which says what each entry stands for.
/* oxlint-disable oxc/approx-constant */
type Table = Readonly<Record<string, {{ readonly float32?: readonly number[]; readonly float64?: readonly number[] }}>>;

/** Minimax polynomials, from the constant term up. */
export const POLYNOMIALS: Table = {json.dumps(tables['POLYNOMIALS'])};

/** Constants as sums. All but the last part are short, so that their products with short numbers are exact. */
export const SPLITS: Table = {json.dumps(tables['SPLITS'])};

/** 1 / (2 pi) in words of 32 bits, from its whole part on. */
export const TURN_WORDS = [{', '.join(hex(word) for word in turn_words(39))}];""")
