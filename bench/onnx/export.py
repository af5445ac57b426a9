"""Exports the graphs of ResNet-18 and of a BERT-sized encoder with PyTorch. The weights are left out: models.js seeds them."""
import io
from pathlib import Path

import onnx
import torch
from torch import nn


def normed(inputs, outputs, side, stride):
    return nn.Sequential(nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False), nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.main = nn.Sequential(normed(inputs, outputs, 3, stride), nn.ReLU(), normed(outputs, outputs, 3, 1))
        self.skip = normed(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x):
        return torch.relu(self.main(x) + self.skip(x))


def resnet18():
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)]
    return nn.Sequential(normed(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1), *map(Block, widths, widths[1:]), *head)


class Layer(nn.Module):
    def __init__(self, width=768, heads=12):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.out = (nn.Linear(width, width) for _ in range(4))
        self.wide = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))
        self.first, self.second = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, x):
        q, k, v = (each(x).view(x.size(0), x.size(1), self.heads, -1).transpose(1, 2) for each in (self.q, self.k, self.v))
        seen = torch.softmax(q @ k.transpose(2, 3) / 8, -1) @ v
        x = self.first(x + self.out(seen.transpose(1, 2).flatten(2)))
        return self.second(x + self.wide(x))


def export(name, module, x, axes):
    # The exporter shares weights that are equal.
    for weight in module.parameters():
        nn.init.uniform_(weight)
    file = io.BytesIO()
    names = {'input_names': ['x'], 'output_names': ['y'], 'dynamic_axes': {'x': axes}}
    torch.onnx.export(module.eval(), x, file, opset_version=18, dynamo=False, **names)
    model = onnx.load_from_string(file.getvalue())
    short = {'x': 'x', 'y': 'y'}
    for weight in model.graph.initializer:
        weight.ClearField('raw_data')
        weight.name = short.setdefault(weight.name, str(len(short)))
    for node in model.graph.node:
        node.ClearField('name')
        for names in (node.input, node.output):
            names[:] = [short.setdefault(each, str(len(short))) for each in names]
    onnx.save(model, Path(__file__).with_name(f'{name}.onnx'))


export('resnet18', resnet18(), torch.zeros(1, 3, 32, 32), {0: 'batch', 2: 'height', 3: 'width'})
export('encoder', nn.Sequential(*(Layer() for _ in range(12))), torch.zeros(1, 4, 768), {0: 'batch', 1: 'steps'})
