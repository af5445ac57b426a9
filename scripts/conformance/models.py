"""The Functions of transformers and vision models, as their formulas in NumPy and SciPy, in float64."""
import numpy as np
import scipy.ndimage
import scipy.special


def gelu(x, approximate='none'):
    if approximate == 'none':
        return x * scipy.special.ndtr(x)
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


def rms_norm(x, weight=1, eps=1e-5):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps) * weight


def layer_norm(x, weight=1, bias=0, eps=1e-5):
    return rms_norm(x - x.mean(-1, keepdims=True), weight, eps) + bias


def per_channel(values, x):
    return np.reshape(values, [-1] + [1] * (x.ndim - 2))


def group_norm(x, weight=1, bias=0, *, groups, eps=1e-5):
    unit = layer_norm(x.reshape(len(x), groups, -1), eps=eps).reshape(x.shape)
    return unit * per_channel(weight, x) + per_channel(bias, x)


def batch_norm(x, *parameters, eps=1e-5):
    mean, variance, weight, bias = (per_channel(each, x) for each in parameters)
    return (x - mean) / np.sqrt(variance + eps) * weight + bias


def attention(q, k, v, mask=None, length=None, causal=False, scale=None):
    k, v = (np.repeat(each[..., :length, :], q.shape[-3] // k.shape[-3], -3) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale)
    n, m = scores.shape[-2:]
    if mask is not None:
        scores = np.where(mask[..., :m], scores, -np.inf) if mask.dtype == bool else scores + mask[..., :m]
    if causal:
        scores = np.where(np.tri(n, m, m - n, bool), scores, -np.inf)
    return np.nan_to_num(scipy.special.softmax(scores, -1)) @ v


def top_k(x, k, axis=-1, largest=True):
    # Ranks can be negated whatever the dtype, and NaN has the last.
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    indices = np.argsort(-ranks if largest else ranks, axis, kind='stable').take(np.arange(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def rope(x, cos, sin, interleaved=False):
    half = x.shape[-1] // 2
    first, second = (slice(0, None, 2), slice(1, None, 2)) if interleaved else (slice(half), slice(half, None))
    turned, y = (x[..., first] + 1j * x[..., second]) * (cos + 1j * sin), np.empty(x.shape)
    y[..., first], y[..., second] = turned.real, turned.imag
    return y


def conv_transpose(x, w, bias=0, strides=None, paddings=None, dilations=None, groups=1, outputPaddings=None):
    """Each tap adds a copy of x to the result, spread out by the strides."""
    count = x.ndim - 2
    strides, dilations, paddings = strides or [1] * count, dilations or [1] * count, paddings or [0] * count
    spans = [(length - 1) * stride + 1 for length, stride in zip(x.shape[2:], strides)]
    lengths = np.add(spans, (np.array(w.shape[2:]) - 1) * dilations) + (outputPaddings or 0)
    y = np.zeros([len(x), w.shape[1] * groups, *lengths])
    for tap in np.ndindex(w.shape[2:]):
        pairs = zip(np.split(x, groups, 1), np.split(w[(..., *tap)], groups))
        places = (slice(i * d, i * d + span, s) for i, d, span, s in zip(tap, dilations, spans, strides))
        y[(..., *places)] += np.concatenate([np.einsum('nc...,cm->nm...', *pair) for pair in pairs], 1)
    y = y[(..., *map(slice, paddings[:count], lengths - paddings[-count:]))]
    return y + per_channel(bias, y)


def keys_cubic(d, a=-0.75):
    return np.select([d <= 1, d < 2], [(a + 2) * d**3 - (a + 3) * d**2 + 1, a * (d**3 - 5 * d**2 + 8 * d - 4)])


def resize(x, shape, interpolation='linear', alignCorners=False):
    for axis, new in enumerate(shape, -len(shape)):
        old, places = x.shape[axis], np.arange(new)
        if interpolation == 'nearest':
            x = x.take((places.astype(np.float32) * np.float32(old / new)).astype(int), axis, mode='clip')
            continue
        positions = np.linspace(0, old - 1, new) if alignCorners else (places + 0.5) * old / new - 0.5
        near = np.arange(-2, old + 2)
        distances = abs(positions[:, None] - near)
        weights = keys_cubic(distances) if interpolation == 'cubic' else np.maximum(1 - distances, 0)
        x = np.moveaxis(np.tensordot(weights, x.take(near, axis, mode='clip'), (1, axis)), 0, axis)
    return x


def non_max_suppression(boxes, scores, threshold, size=None):
    corners = np.sort(boxes.astype(np.float64).reshape(-1, 2, 2), 1)
    low, high, kept = corners[:, 0], corners[:, 1], []
    areas, size = (high - low).prod(1), len(boxes) if size is None else size
    for i in np.argsort(-scores, kind='stable'):
        shared = np.maximum(np.minimum(high[i], high[kept]) - np.maximum(low[i], low[kept]), 0).prod(1)
        if len(kept) < size and not any(shared / (areas[i] + areas[kept] - shared) > threshold):
            kept.append(i)
    return np.array(kept + [0] * (size - len(kept)), np.int64), np.int32(len(kept))


def dequantize(codes, scales, zeros=None, bits=4, block=32):
    numbers = np.stack([codes & 15, codes >> 4], -1) if bits == 4 else codes
    blocks = numbers.reshape(*scales.shape, block).astype(np.float64)
    return ((blocks - (2 ** (bits - 1) if zeros is None else zeros[..., None])) * scales[..., None]).reshape(len(codes), -1)


def quantize(w, bits=4, block=32):
    blocks, most = w.reshape(len(w), -1, block).astype(np.float64), 2 ** (bits - 1) - 1
    scales = (abs(blocks).max(-1) / most).astype(w.dtype)
    steps = np.nan_to_num(np.round(blocks / scales[..., None])).clip(-most, most)
    codes = (steps + most + 1).astype(np.uint8).reshape(w.shape)
    return codes[:, ::2] | codes[:, 1::2] << 4 if bits == 4 else codes, scales


def in_float64(compute, like=0):
    """Rounds the result to the dtype of the input `like`."""

    def reference(*inputs, **config):
        wide = (x.astype(np.float64) if x is not None and x.dtype.kind == 'f' else x for x in inputs)
        return compute(*wide, **config).astype(inputs[like].dtype)

    return reference


FORMULAS = {
    'Gelu': gelu,
    'Silu': lambda x: x * scipy.special.expit(x),
    'LogSoftmax': lambda x, axis=-1: scipy.special.log_softmax(x, axis),
    'LayerNorm': layer_norm,
    'RmsNorm': rms_norm,
    'GroupNorm': group_norm,
    'BatchNorm': batch_norm,
    'Attention': attention,
    'Rope': rope,
    'ConvTranspose': conv_transpose,
    'Resize': resize,
    'QuantizedMatMul': lambda x, *weights, **config: x @ dequantize(*weights, **config).T,
    'Einsum': lambda *xs, equation: np.einsum(equation, *xs),
}
REFERENCES = {name: in_float64(formula) for name, formula in FORMULAS.items()} | {
    'TopK': top_k,
    'TakeAlongAxis': lambda x, indices, axis=-1: np.take_along_axis(x, indices, axis),
    'NonMaxSuppression': non_max_suppression,
    'DistanceTransform': lambda mask, sampling=1: scipy.ndimage.distance_transform_edt(mask, sampling).astype(np.float32),
    'Quantize': quantize,
    'Dequantize': in_float64(dequantize, like=1),
}
