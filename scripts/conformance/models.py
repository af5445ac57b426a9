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
}
REFERENCES = {name: in_float64(formula) for name, formula in FORMULAS.items()} | {'TopK': top_k}
