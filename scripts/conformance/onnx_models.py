"""Writes the small models of packages/tests/onnx/models, with ONNX Runtime's outputs for them.

It needs NumPy, onnx, onnxruntime and PyTorch. In NAME.npz, the input or output KEY of run number N is `N/KEY`.
"""
import io
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper

FOLDER = Path(__file__).parents[2] / 'packages/tests/onnx/models'
random = np.random.default_rng(0)
torch.manual_seed(0)


def normal(*shape):
    return random.normal(size=shape).astype('f')


def save(name, content, runs):
    session = onnxruntime.InferenceSession(content)
    arrays = {}
    for number, inputs in enumerate(runs):
        outputs = dict(zip([each.name for each in session.get_outputs()], session.run(None, inputs)))
        arrays |= {f'{number}/{key}': value for key, value in (inputs | outputs).items()}
    (FOLDER / f'{name}.onnx').write_bytes(content)
    np.savez_compressed(FOLDER / f'{name}.npz', **arrays)


def export(name, module, axes, *inputs):
    file = io.BytesIO()
    names = {'input_names': ['x'], 'output_names': ['y'], 'dynamic_axes': {'x': axes}}
    torch.onnx.export(module.eval(), torch.from_numpy(inputs[0]), file, opset_version=18, dynamo=False, **names)
    save(name, file.getvalue(), [{'x': x} for x in inputs])


def build(name, opset, runs, nodes):
    """Each node is (type, inputs, number of outputs, attributes). An input is a name of `runs`, an array, or None."""
    protos, weights, outputs = [], [], []
    for number, (kind, inputs, count, attributes) in enumerate(nodes):
        names = [each if isinstance(each, str) else '' if each is None else f'w{number}_{i}' for i, each in enumerate(inputs)]
        weights += [numpy_helper.from_array(each, key) for each, key in zip(inputs, names) if isinstance(each, np.ndarray)]
        domain, _, kind = kind.rpartition(':')
        made = [f'{kind}{number}_{i}' if wanted else '' for i, wanted in enumerate([True] * count if isinstance(count, int) else count)]
        protos.append(helper.make_node(kind, names, made, domain=domain, **attributes))
        outputs += [onnx.ValueInfoProto(name=key) for key in made if key]
    inputs = [
        helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(value.dtype), [None] * value.ndim)
        for key, value in runs[0].items()
    ]
    opsets = [helper.make_opsetid('', opset), helper.make_opsetid('com.microsoft', 1)]
    model = helper.make_model(helper.make_graph(protos, name, inputs, outputs, weights), opset_imports=opsets, ir_version=10)
    save(name, model.SerializeToString(), runs)


class Encoder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens, self.places = torch.nn.Embedding(20, 8), torch.nn.Embedding(16, 8)
        self.first, self.mix, self.out = torch.nn.LayerNorm(8), torch.nn.Linear(8, 24), torch.nn.Linear(8, 8)

    def forward(self, x):
        batch, steps = x.shape
        h = self.tokens(x) + self.places(torch.arange(steps))
        q, k, v = self.mix(self.first(h)).view(batch, steps, 3, 2, 4).permute(2, 0, 3, 1, 4)
        seen = torch.nn.functional.scaled_dot_product_attention(q, k, v, (x != 0)[:, None, None])
        return torch.nn.functional.gelu(h + self.out(seen.transpose(1, 2).reshape(batch, steps, 8))).mean(1)


class Residual(torch.nn.Module):
    def __init__(self):
        super().__init__()
        nn = torch.nn
        self.stem = nn.Sequential(nn.Conv2d(3, 4, 3, 2, 1), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(3, 2, 1))
        self.block = nn.Sequential(nn.Conv2d(4, 4, 3, 1, 1, groups=4), nn.Hardswish(), nn.Conv2d(4, 4, 1))
        self.head = nn.Sequential(nn.Upsample(scale_factor=2, mode='bilinear'), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(4, 5))

    def forward(self, x):
        x = self.stem(x)
        return self.head(torch.relu(x + self.block(x)))


export('encoder', Encoder(), {0: 'batch', 1: 'steps'}, np.array([[3, 7, 0, 19, 1]]), random.integers(0, 20, (2, 11)))
export('residual', Residual(), {0: 'batch', 2: 'height', 3: 'width'}, normal(1, 3, 12, 9), normal(2, 3, 7, 10))


def matmul_nbits(bits, k, zeros, bias=None):
    n, blocks = 5, -(-k // 16)
    points = {
        'packed': random.integers(0, 256, (n, -(-blocks * bits // 8)), 'B'),
        'float': np.abs(normal(n, blocks)) * 4,
        None: None,
    }[zeros]
    inputs = [f'x{k}', random.integers(0, 256, (n, blocks, 2 * bits), 'B'), normal(n, blocks) / 2**bits, points, None, bias]
    return 'com.microsoft:MatMulNBits', inputs, 1, {'K': k, 'N': n, 'bits': bits, 'block_size': 16}


angles = normal(12, 4)
cos, sin = np.cos(angles), np.sin(angles)
build('language-layers', 18, [{'x48': normal(1, 3, 48), 'x40': normal(2, 40), 'skip': normal(1, 3, 48), 'at': np.array([[4, 0, 9]])}], [
    matmul_nbits(4, 48, None),
    matmul_nbits(4, 48, 'packed', normal(5)),
    matmul_nbits(4, 40, 'float'),
    matmul_nbits(8, 48, 'packed'),
    ('SimplifiedLayerNormalization', ['x48', normal(48)], 1, {'epsilon': 0.1}),
    ('com.microsoft:SkipLayerNormalization', ['x48', 'skip', normal(48), normal(48), normal(48)], [1, 0, 0, 1], {'epsilon': 0.1}),
    ('com.microsoft:SkipSimplifiedLayerNormalization', ['x48', 'skip', normal(48), normal(48)], [1, 0, 0, 1], {'epsilon': 0.1}),
    ('com.microsoft:RotaryEmbedding', ['x48', 'at', cos, sin], 1, {}),
    ('com.microsoft:RotaryEmbedding', ['x48', np.array([5]), cos, sin], 1, {'interleaved': 1, 'num_heads': 3, 'rotary_embedding_dim': 8}),
    ('com.microsoft:BiasGelu', ['x48', normal(48)], 1, {}),
    ('com.microsoft:FastGelu', ['x48', normal(48)], 1, {}),
    ('com.microsoft:QuickGelu', ['x48'], 1, {}),
])


def attention_inputs(batch, steps, past, lengths, total):
    widths = {'q': 32, 'k': 16, 'v': 16, 'packed': 64}
    caches = {key: normal(batch, 1, past, 16) for key in ['keys', 'values']}
    counts = {'last': np.array(lengths, 'i') - 1, 'total': np.array(total, 'i')}
    return {key: normal(batch, steps, width) for key, width in widths.items()} | caches | counts


angles = normal(12, 8)
cached, heads = ['keys', 'values', 'last', 'total'], {'num_heads': 2, 'kv_num_heads': 1}
# A prompt, one token in a cache with room to spare, and one token each for sequences of different lengths.
runs = [attention_inputs(1, 4, 0, [4], 4), attention_inputs(1, 1, 8, [5], 5), attention_inputs(2, 1, 5, [6, 3], 6)]
build('group-query-attention', 18, runs, [
    ('com.microsoft:GroupQueryAttention', ['q', 'k', 'v', *cached], 3, heads),
    ('com.microsoft:GroupQueryAttention', ['packed', None, None, *cached, np.cos(angles), np.sin(angles)], 3,
     heads | {'do_rotary': 1, 'local_window_size': 2, 'softcap': 1.5, 'scale': 0.4}),
])


def recurrent(kind, gates, states, ways=2, peepholes=(), **attributes):
    weights = [normal(ways, gates * 2, 3), normal(ways, gates * 2, 2), normal(ways, gates * 4)]
    initial = [normal(ways, 2, 2) for _ in range(states)]
    direction = {1: 'reverse', 2: 'bidirectional'}[ways]
    return kind, ['x', *weights, 'lengths', *initial, *peepholes], 1 + states, {'hidden_size': 2, 'direction': direction, **attributes}


build('recurrent', 14, [{'x': normal(3, 2, 3), 'lengths': np.array([2, 3], 'i')}], [
    recurrent('LSTM', 4, 2, peepholes=[normal(2, 6)]),
    recurrent('GRU', 3, 1, ways=1, linear_before_reset=1, clip=0.8),
    recurrent('GRU', 3, 1, ways=1, activations=['HardSigmoid', 'LeakyRelu'], activation_alpha=[0.3, 0.2], activation_beta=[0.4]),
])

scales = lambda *last: np.array([1, 1, *last], 'f')
build('opset-10', 10, [{'x': normal(1, 2, 5, 6)}], [
    ('Resize', ['x', scales(0.6, 1.5)], 1, {'mode': 'nearest'}),
    ('Resize', ['x', scales(2, 1.5)], 1, {'mode': 'linear'}),
    ('Softmax', ['x'], 1, {'axis': 2}),
    ('Clip', ['x'], 1, {'min': -0.5, 'max': 0.25}),
    ('Pad', ['x'], 1, {'pads': [0, 0, 1, -2, 0, 1, -1, 2], 'value': 3.0}),
    ('ReduceSum', ['x'], 1, {'axes': [1, 3], 'keepdims': 0}),
    ('Split', ['x'], 2, {'axis': 2, 'split': [2, 3]}),
    ('ConvTranspose', ['x', normal(2, 1, 3, 2), normal(2)], 1, {'group': 2, 'strides': [2, 3], 'pads': [1, 0, 2, 1], 'output_padding': [1, 2]}),
])
