"""Writes special.json: mpmath's erfc and lgamma, for arguments that float32 holds. JavaScript has neither."""
import json
import pathlib

import mpmath as mp
import numpy as np

mp.mp.prec = 200
random = np.random.default_rng(1)
tiny = [2.0**-100, 2.0**-20, 0.001]
ARGUMENTS = {
    'erfc': [*tiny, -0.001, *random.uniform(-6, 10, 40), *random.uniform(9, 27, 10)],
    'lgamma': [
        *tiny,
        *[zero + gap for zero in (1, 2, 3) for gap in (-(2**-20), 2**-20, -0.01, 0.01)],
        *random.uniform(0, 8, 20),
        *2 ** random.uniform(3, 120, 10),
        *[-(2.0**-100), -0.001, -0.5, -1.5, -1 - 2**-20, -7 + 2**-20, -30.25, -1000.75, 0.5 - 2**22],
    ],
}
FUNCTIONS = {'erfc': mp.erfc, 'lgamma': lambda x: mp.re(mp.loggamma(x))}

text = lambda values: ' '.join(repr(float(value)) for value in values)
table = {}
for name, values in ARGUMENTS.items():
    x = np.float32(values).tolist()
    table[name] = {'x': text(x), 'y': text(map(FUNCTIONS[name], x))}
pathlib.Path(__file__).with_name('special.json').write_text(json.dumps(table, indent=2) + '\n')
