"""Writes complex.json: NumPy's values of the complex functions, on both sides of their cuts and at the edges."""
import json
import pathlib

import numpy as np

np.seterr(all='ignore')
inf, nan = np.inf, np.nan
POINTS = [(0.75, 0.5), (-1.5, 2.25), (3, -20), (-(2**-12), -(2**-14)), (0.6015625, 0.796875), (89, 0.875), (2**100, -(2**101))]
POINTS += [(2, 0.0), (2, -0.0), (-2, 0.0), (-2, -0.0), (0.0, 2), (-0.0, -2), (0.0, 0.0), (-inf, 1), (1, inf), (nan, 1)]
NAMES = 'abs sign sqrt exp expm1 log log1p log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh'.split()

z = np.array([complex(*point) for point in POINTS], np.clongdouble)
results = {'z': z, **{name: getattr(np, name)(z) for name in NAMES}}
text = lambda values: ' '.join(map(repr, values.astype(complex).view(float).tolist())).replace('inf', 'Infinity')
table = json.dumps({name: text(values) for name, values in results.items()}, indent=2)
pathlib.Path(__file__).with_name('complex.json').write_text(table + '\n')
