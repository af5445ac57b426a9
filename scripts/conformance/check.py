"""Computes every conformance case again, with no part of opyard, and compares the result with the stored values.

    python scripts/conformance/check.py [FILE.jsonl...]

It needs NumPy 2, SciPy and scikit-image. It lists each case that differs or that it cannot check, and fails if one
differs, or has values and no reference.
"""
import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import scipy.sparse

sys.dont_write_bytecode = True
import arrays
import images
import kernel_code
import models
import networks

CASES = Path(__file__).resolve().parents[2] / 'packages/tests/conformance/cases'
REFERENCES = {
    'agree with NumPy or SciPy': arrays.REFERENCES,
    'agree with SciPy, scikit-image or NumPy, for images': images.REFERENCES,
    "agree with the layer's formula, or its numerical derivative": networks.REFERENCES,
    "agree with their formula in NumPy or SciPy, for models": models.REFERENCES,
}
# What NumPy raises for the same mistake. The other codes are about opyard's own names, configs and kernel language.
EXCEPTIONS = {
    'SHAPE_MISMATCH': ValueError,
    'BAD_ARGUMENT': ValueError,
    'DTYPE_MISMATCH': TypeError,
    'OUT_OF_RANGE': (IndexError, OverflowError),
}
DIFFER, MISSING, OWN_RULE = 'DIFFER', 'have NO REFERENCE', "are not checked: refusals by opyard's own rules"


def decode(value):
    """A case's scalar, tensor or sparse matrix, the last as a dense array."""
    if not isinstance(value, dict):
        return value
    dtype = np.dtype(value['dtype'])
    if dtype.kind in 'fc':
        data = np.array([float(each) for each in value['data']], np.finfo(dtype).dtype).view(dtype)
    else:
        data = np.array([int(each) for each in value['data']], dtype)
    if 'format' in value:
        sparse = {'csr': scipy.sparse.csr_array, 'csc': scipy.sparse.csc_array}[value['format']]
        return sparse((data, value['indices'], value['indptr']), value['shape']).toarray()
    return data.reshape(value['shape'], order=value.get('order', 'C'))


def difference(computed, output):
    """What is wrong with a stored output, or None. It is judged as the tests judge opyard, in check.js."""
    computed, stored = np.asarray(computed), decode(output)
    if (computed.dtype, computed.shape) != (stored.dtype, stored.shape):
        return f'the reference gives {computed.dtype}{list(computed.shape)}, not {stored.dtype}{list(stored.shape)}'
    got, want = (each.ravel().view(each.real.dtype) for each in (computed, stored))
    same = got == want
    if want.dtype.kind == 'f':
        same = (same & (np.signbit(got) == np.signbit(want))) | (np.isnan(got) & np.isnan(want))
    if 'atol' in output:
        wide = want.astype(np.float64)
        same |= np.isfinite(wide) & (abs(got - wide) <= output['atol'] + output.get('rtol', 0) * abs(wide))
    wrong = np.flatnonzero(~same)
    return f'the reference gives {got[wrong[0]]} at [{wrong[0]}], not {want[wrong[0]]}' if wrong.size else None


def reference_of(case):
    """The verdict if the case agrees, and a function from its inputs and config to its outputs, or None."""
    if 'code' in case['config']:
        return 'agree with their kernel code, restated in NumPy', kernel_code.restatement_of(case['config'])
    if case['function'] == 'Cast' and 'outputs' in case and arrays.saturates(decode(case['inputs'][0]), **case['config']):
        return "agree with opyard's rule for casts that NumPy leaves undefined", arrays.saturating_cast
    for verdict, references in REFERENCES.items():
        if case['function'] in references:
            return verdict, references[case['function']]
    return None, None


def judge(case):
    """The case's verdict, and a remark if it did not simply agree."""
    verdict, reference = reference_of(case)
    error = case.get('error')
    if error and (reference is None or error not in EXCEPTIONS):
        return OWN_RULE, error
    if reference is None:
        return MISSING, 'write a reference for it'
    try:
        results = reference(*map(decode, case['inputs']), **case['config'])
    except Exception as raised:
        if not error:
            return DIFFER, f'the reference raises {raised!r}'
        return ('are refused by NumPy too', None) if isinstance(raised, EXCEPTIONS[error]) else (OWN_RULE, error)
    if error:
        return DIFFER, f'the reference gives a result, not {error}'
    results = results if isinstance(results, tuple) else (results,)
    if len(results) != len(case['outputs']):
        return DIFFER, f'the reference gives {len(results)} outputs'
    wrong = next(filter(None, map(difference, results, case['outputs'])), None)
    return (DIFFER, wrong) if wrong else (verdict, None)


def main(files):
    np.seterr(all='ignore')
    counts = Counter()
    for file in files:
        for line in file.read_text(encoding='utf8').splitlines():
            case = {'config': {}, **json.loads(line)}
            verdict, remark = judge(case)
            counts[verdict] += 1
            if remark:
                print(f"{file.name} {case['id']}: {'not checked: ' if verdict != DIFFER else ''}{remark}")
    print(f'\nOf {counts.total()} cases, with NumPy {np.__version__} and SciPy {scipy.__version__}:')
    for verdict, count in counts.most_common():
        print(f'{count:6} {verdict}')
    return 1 if counts[DIFFER] or counts[MISSING] else 0


if __name__ == '__main__':
    sys.exit(main([Path(name) for name in sys.argv[1:]] or sorted(CASES.glob('*.jsonl'))))
