"""The array Functions as calls of NumPy and SciPy. A reference takes a case's inputs, and its config by keyword."""
import re

import numpy as np
import scipy.linalg
import scipy.special

SAME_NAMES = """Add Subtract Multiply Divide Minimum Maximum Equal NotEqual Less LessEqual Greater GreaterEqual FloorDivide
Remainder Power Atan2 Hypot BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift LogicalAnd LogicalOr LogicalXor LogicalNot
Invert Negative Abs Sign Square Floor Ceil Trunc Round Conj Real Imag Sqrt Exp Expm1 Log Log1p Log2 Sin Cos Tan Asin Acos Atan
Sinh Cosh Tanh Where Clip Copy Outer Dot Transpose Roll""".split()


def axes_of(axis):
    return tuple(axis) if isinstance(axis, list) else axis


def lstsq(a, b, *, rcond=None):
    """NumPy leaves out the residuals of a tall matrix that lacks full rank, but a shape cannot depend on values."""
    x, residuals, rank, s = np.linalg.lstsq(a, b, rcond)
    if rank < a.shape[1] < a.shape[0]:
        residuals = np.atleast_1d((abs(b - a @ x) ** 2).sum(0)).astype(s.dtype)
    return x, residuals, rank, s


def reduction(fold):
    return lambda x, *, axis=None, keepDims=False, **rest: fold(x, axis=axes_of(axis), keepdims=keepDims, **rest)


def scan(ufunc):
    def reference(x, *, axis=None, exclusive=False, reverse=False, dtype=None):
        x, axis = (x.ravel(), 0) if axis is None else (x, axis)
        y = ufunc.accumulate(np.flip(x, axis) if reverse else x, axis, dtype)
        if exclusive:
            y = np.roll(y, 1, axis)
            np.moveaxis(y, axis, 0)[:1] = ufunc.identity
        return np.flip(y, axis) if reverse else y

    return reference


def saturates(x, *, dtype):
    """Whether a Cast meets a float that its integer dtype cannot hold, for which NumPy defines no result."""
    if x.dtype.kind != 'f' or np.dtype(dtype).kind not in 'iu':
        return False
    return not all(np.iinfo(dtype).min <= value <= np.iinfo(dtype).max for value in x.ravel().tolist())


def saturating_cast(x, *, dtype):
    least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [0 if np.isnan(value) else int(min(max(value, least), greatest)) for value in x.ravel().tolist()]
    return np.array(values, dtype).reshape(x.shape)


def window(corner, shape):
    return tuple(slice(start, start + length) for start, length in zip(corner, shape))


def paste(x, patch, *, corner):
    y = x.copy()
    y[window(corner, patch.shape)] = patch
    return y


def scatter(x, indices, updates, *, axis=0, combine='assign'):
    y, at = x.copy(), (slice(None),) * (axis % x.ndim) + (indices,)
    if combine == 'assign':
        y[at] = updates
    else:
        {'add': np.add, 'min': np.minimum, 'max': np.maximum}[combine].at(y, at, updates)
    return y


def counted(find):
    """opyard cuts or pads a result whose length depends on the data, and gives that length too."""

    def reference(x, *, size=None):
        found, size = find(x), x.size if size is None else size
        padding = np.zeros((size, *found.shape[1:]), found.dtype)
        return np.concatenate([found, padding])[:size], np.int32(len(found))

    return reference


def pad(x, *, pads, value=0, mode='constant'):
    return np.pad(x, pads, constant_values=value) if mode == 'constant' else np.pad(x, pads, mode)


def pad_grad(dy, *, pads, mode='constant'):
    inside = dy[tuple(slice(a, n - b) for (a, b), n in zip(pads, dy.shape))]
    if mode == 'constant':
        return inside
    sources = np.pad(np.arange(inside.size).reshape(inside.shape), pads, mode)
    return np.bincount(sources.ravel(), dy.ravel()).reshape(inside.shape).astype(dy.dtype)


def matmul(a, b, *, transposeA=False, transposeB=False, dtype=None):
    return np.matmul(a.mT if transposeA else a, b.mT if transposeB else b, dtype=dtype)


def fft(x, *, axes=-1, inverse=False):
    return (np.fft.ifftn if inverse else np.fft.fftn)(x, axes=np.atleast_1d(axes))


REFERENCES = {
    **{name: getattr(np, re.sub('(?<=.)([A-Z])', r'_\1', name).lower()) for name in SAME_NAMES},
    **{name: reduction(getattr(np, name.lower())) for name in 'Sum Prod Min Max Mean Var Std All Any ArgMin ArgMax'.split()},
    'IsNan': np.isnan,
    'IsFinite': np.isfinite,
    # SciPy has no float16.
    'Erf': lambda x: scipy.special.erf(x).astype(np.result_type(x, np.float16)),
    'Cast': lambda x, *, dtype: x.astype(dtype),
    'LogSumExp': reduction(scipy.special.logsumexp),
    'Norm': reduction(lambda x, order=2, **rest: np.linalg.vector_norm(x, ord=order, **rest)),
    'CumSum': scan(np.add),
    'CumProd': scan(np.multiply),
    'CumMin': scan(np.minimum),
    'CumMax': scan(np.maximum),
    'Full': lambda *, shape, value, dtype='float32': np.full(shape, value, dtype),
    'Arange': lambda *, stop, start=0, step=1, dtype='int32': np.arange(start, stop, step, dtype),
    'Flip': lambda x, *, axis=None: np.flip(x, axes_of(axis)),
    'Concat': lambda *xs, axis=0: np.concatenate(xs, axis),
    'Pad': pad,
    'PadGrad': pad_grad,
    'Crop': lambda x, corner, *, shape: x[window(corner, shape)],
    'CropGrad': lambda dy, *, corner, inputShape: paste(np.zeros(inputShape, dy.dtype), dy, corner=corner),
    'Paste': paste,
    'Take': lambda x, indices, *, axis=0: np.take(x, indices, axis),
    'Scatter': scatter,
    'NonZero': counted(np.argwhere),
    'Unique': counted(np.unique),
    'Sort': lambda x, *, axis=-1: np.sort(x, axis, stable=True),
    'ArgSort': lambda x, *, axis=-1: np.argsort(x, axis, stable=True),
    'MatMul': matmul,
    'Fft': fft,
    'FftShift': lambda x, *, axes=None, inverse=False: (np.fft.ifftshift if inverse else np.fft.fftshift)(x, axes),
    'Solve': np.linalg.solve,
    'Inverse': np.linalg.inv,
    'Det': np.linalg.det,
    'Cholesky': np.linalg.cholesky,
    'Lu': lambda a, *, pIndices=False: scipy.linalg.lu(a, p_indices=pIndices),
    'SolveTriangular': lambda a, b, *, unitDiagonal=False, **rest: scipy.linalg.solve_triangular(
        a, b, unit_diagonal=unitDiagonal, **rest
    ),
    'Lstsq': lstsq,
}
