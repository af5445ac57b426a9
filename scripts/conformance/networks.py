"""The layers as their formulas in NumPy, in float64. No gradient has a formula here: each is its layer's derivative."""
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def derivative(layer, dy, x):
    """The gradient of sum(dy * layer(x)), by a complex step: f(x + ih) = f(x) + ih f'(x), with nothing to cancel."""
    step, dx = 2.0**-100, np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        moved = x.astype(np.complex128)
        moved[index] += 1j * step
        dx[index] = np.sum(dy * layer(moved).imag) / step
    return dx


def windows(x, size, strides=None, paddings=None, dilations=None, fill=0):
    """[N, C, ...places, ...taps]."""
    rank = len(size)
    strides, dilations, paddings = strides or [1] * rank, dilations or [1] * rank, paddings or [0] * rank
    padded = np.pad(x, [(0, 0), (0, 0), *zip(paddings[:rank], paddings[-rank:])], constant_values=fill)
    spans = [(length - 1) * dilation + 1 for length, dilation in zip(size, dilations)]
    every = sliding_window_view(padded, spans, axis=tuple(range(2, 2 + rank)))
    return every[(..., *(slice(None, None, step) for step in [*strides, *dilations]))]


def conv(x, w, bias=0, strides=None, paddings=None, dilations=None, groups=1):
    patches = windows(x, w.shape[2:], strides, paddings, dilations)
    pairs = zip(np.split(patches.reshape(*patches.shape[: x.ndim], -1), groups, 1), np.split(w.reshape(*w.shape[:2], -1), groups))
    sums = np.concatenate([np.einsum('nc...t,mct->nm...', *pair) for pair in pairs], 1)
    return sums + np.reshape(bias, [-1] + [1] * (x.ndim - 2))


def pool_windows(x, window, strides, paddings, ceil_mode, fill):
    """[N, C, ...places, pixels]."""
    rank, strides = len(window), strides or window
    sides = [0] * 2 * rank if paddings is None else paddings if len(paddings) == 2 * rank else [*paddings, *paddings]
    before, after = sides[:rank], sides[rank:]
    if ceil_mode:
        # Rounding up is padding by a stride less one, as long as the last window starts within the image.
        after = [min(side + stride - 1, size - 1) for side, stride, size in zip(after, strides, window)]
    padded = np.pad(x, [(0, 0), (0, 0), *zip(before, after)], constant_values=fill)
    every = sliding_window_view(padded, window, axis=tuple(range(2, 2 + rank)))
    patches = every[(slice(None), slice(None), *(slice(None, None, stride) for stride in strides))]
    return patches.reshape(*patches.shape[: 2 + rank], -1)


def max_pool(x, window, strides=None, paddings=None, ceilMode=False):
    flat = pool_windows(x, window, strides, paddings, ceilMode, -np.inf)
    return np.take_along_axis(flat, flat.real.argmax(-1, keepdims=True), -1)[..., 0]


def average_pool(x, window, strides=None, paddings=None, ceilMode=False):
    total, count = (pool_windows(each, window, strides, paddings, ceilMode, 0).sum(-1) for each in (x, np.ones(x.shape)))
    return total / count


def block_expand(x, blocks, strides=(1, 1), paddings=(0, 0)):
    # Sizes round up, which is padding the far sides by a stride less one.
    far = [padding + stride - 1 for padding, stride in zip(paddings, strides)]
    patches = windows(x, blocks, strides, [*paddings, *far]).transpose(0, 2, 3, 1, 4, 5)
    return patches.reshape(len(x), patches.shape[1] * patches.shape[2], -1)


def relu(x):
    return np.where(x.real <= 0, 0, x)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x, axis=-1):
    powers = np.exp(x - x.real.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def cross_entropy(logits, labels):
    return -np.log(np.take_along_axis(softmax(logits), labels[..., None], -1)[..., 0])


def cross_map_normal(x, size, scale, pow):
    squares = np.pad(x * x, [(0, 0), ((size - 1) // 2, size // 2), (0, 0), (0, 0)])
    denominator = 1 + scale * sliding_window_view(squares, size, axis=1).sum(-1)
    return x * denominator**-pow, denominator


def cos_sim(x, y, scale=1):
    xy, xx, yy = (product.sum(1, keepdims=True) for product in (x * y, x * x, y * y))
    return scale * xy / np.sqrt(xx * yy)


def context_projection(x, offsets, w=None, *, contextLength, contextStart, beginPad=None):
    before = max(0, -contextStart)
    after = before if beginPad is None else beginPad

    def step(t, start, end):
        if start <= t < end:
            return x[t]
        return np.zeros(x.shape[1]) if w is None else w[before + t - start if t < start else after + t - end]

    return np.array([
        np.concatenate([step(t + contextStart + j, start, end) for j in range(contextLength)])
        for start, end in pairwise(offsets)
        for t in range(start, end)
    ])


def context_projection_grad(dy, offsets, w=None, **config):
    x = np.zeros((len(dy), dy.shape[1] // config['contextLength']))
    dx = derivative(lambda x: context_projection(x, offsets, w, **config), dy, x)
    return dx if w is None else (dx, derivative(lambda w: context_projection(x, offsets, w, **config), dy, w))


def row_conv(x, offsets, w):
    return np.array([
        (x[t:end][: len(w)] * w[: end - t]).sum(0) for start, end in pairwise(offsets) for t in range(start, end)
    ])


def scale_sub_region(x, indices, value):
    y = x.copy()
    for image, box in zip(y, indices):
        image[tuple(slice(first - 1, last) for first, last in box.reshape(3, 2))] *= value
    return y


def of_linear(layer):
    """The gradient of a layer that is linear in x, and so needs only its shape."""
    return lambda dy, *rest, inputShape, **config: derivative(lambda x: layer(x, *rest, **config), dy, np.zeros(inputShape))


def of_input(layer):
    return lambda dy, x, *rest, **config: derivative(lambda x: layer(x, *rest, **config), dy, x)


def in_float64(compute):
    def reference(*inputs, **config):
        results = compute(*(x.astype(np.float64) if x.dtype.kind == 'f' else x for x in inputs), **config)
        return tuple(y.astype(inputs[0].dtype) for y in (results if isinstance(results, tuple) else [results]))

    return reference


LAYERS = {
    'Conv': conv,
    'ConvGradInput': of_linear(conv),
    'ConvGradFilter': lambda dy, x, filterShape, **config: derivative(
        lambda w: conv(x, w, **config), dy, np.zeros(filterShape)
    ),
    'MaxPool': max_pool,
    'MaxPoolGrad': of_input(max_pool),
    'AveragePool': average_pool,
    'AveragePoolGrad': of_linear(average_pool),
    'BlockExpand': block_expand,
    'BlockExpandGrad': of_linear(block_expand),
    'Relu': relu,
    'ReluGrad': of_input(relu),
    'Sigmoid': sigmoid,
    # These two get the layer's output, so an input that gives it is found first.
    'SigmoidGrad': lambda dy, y: derivative(sigmoid, dy, np.log(y / (1 - y))),
    'SoftmaxGrad': lambda dy, y, **config: of_input(softmax)(dy, np.log(y), **config),
    'Softmax': softmax,
    'SoftmaxCrossEntropy': cross_entropy,
    'SoftmaxCrossEntropyGrad': of_input(cross_entropy),
    'CrossMapNormal': cross_map_normal,
    'CrossMapNormalGrad': of_input(lambda x, y, denominator, **config: cross_map_normal(x, **config)[0]),
    'CosSim': cos_sim,
    'CosSimGrad': lambda dy, x, y, **config: (of_input(cos_sim)(dy, x, y, **config), of_input(cos_sim)(dy, y, x, **config)),
    'ContextProjection': context_projection,
    'ContextProjectionGrad': context_projection_grad,
    'RowConv': row_conv,
    'RowConvGrad': lambda dy, x, offsets, w: (
        of_input(row_conv)(dy, x, offsets, w),
        derivative(lambda w: row_conv(x, offsets, w), dy, w),
    ),
    'ScaleSubRegion': scale_sub_region,
    'ScaleSubRegionGrad': lambda dy, indices, value: of_input(scale_sub_region)(dy, np.zeros(dy.shape), indices, value=value),
}
REFERENCES = {name: in_float64(layer) for name, layer in LAYERS.items()}
