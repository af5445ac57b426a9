import { bytesOfArray } from '@opyard/core';
import { badFile, unsupported } from '../errors.js';
import type { Message } from '../file/messages.js';
import { storedOf, type Stored } from '../file/tensors.js';
import type { Attribute, Graph } from './graph.js';

/** The field of each type of attribute, by its number in onnx.proto. */
const FIELDS = [undefined, 'float', 'int', 'string', 'tensor', 'graph', 'floats', 'ints', 'strings'] as const;

/** An attribute's value. A field that holds its default may be left out of the file. */
export function attributeOf(message: Message<'attribute'>, readGraph: (graph: Message<'graph'>) => Graph): Attribute {
  const { name, type = 0, float = 0, int = 0n, string = '', tensor, graph, floats, ints, strings } = message;
  const field = FIELDS[type];
  if (type > 0 && !field) throw unsupported(`The type of the attribute '${name}'`);
  // A view of the file's bytes would keep them all alive.
  if (field === 'tensor' && tensor) return storedOf({ ...tensor, raw: tensor.raw && new Uint8Array(tensor.raw) });
  if (field === 'graph' && graph) return readGraph(graph);
  if (!field || field === 'tensor' || field === 'graph') throw badFile(`The attribute '${name}' has no value.`);
  return { float, int: Number(int), string, floats, ints: ints.map(Number), strings }[field];
}

/** The tensor of a Constant node. */
export function constantOf([message, ...more]: readonly Message<'attribute'>[]): Stored {
  if (!message || more.length > 0) throw badFile('A Constant has one attribute.');
  const { name, tensor, float = 0, int = 0n, floats, ints } = message;
  if (name === 'value' && tensor) return storedOf(tensor);
  const [, kind, many] = /^value_(int|float)(s?)$/.exec(name ?? '') ?? [];
  if (!kind) throw unsupported(`A Constant with '${name}'`);
  const values = kind === 'int' ? BigInt64Array.from(many ? ints : [int]) : Float32Array.from(many ? floats : [float]);
  return {
    dtype: kind === 'int' ? 'int64' : 'float32',
    shape: many ? [values.length] : [],
    data: bytesOfArray(values),
  };
}
