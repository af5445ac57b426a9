// Writes ONNX models, for the tests and the benchmark. It shares no code with the loader.
import protobuf from 'protobufjs';

const SCHEMA = `syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; repeated Function functions = 25; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2; repeated Tensor initializers = 5;
    repeated Value inputs = 11; repeated Value outputs = 12;
  }
  message Function {
    optional string name = 1; repeated string inputs = 4; repeated string outputs = 5; repeated string attributes = 6;
    repeated Node nodes = 7; repeated Opset opsets = 9; optional string domain = 10; repeated Attribute defaults = 11;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string type = 4;
    repeated Attribute attributes = 5; optional string domain = 7;
  }
  message Attribute {
    optional string name = 1; optional float float = 2; optional int64 int = 3; optional string string = 4;
    optional Tensor tensor = 5; optional Graph graph = 6; repeated float floats = 7; repeated int64 ints = 8;
    repeated string strings = 9; optional int32 type = 20; optional string reference = 21;
  }
  message Tensor {
    repeated int64 shape = 1; optional int32 type = 2; repeated float floats = 4 [packed = true];
    repeated int32 int32s = 5 [packed = true]; repeated int64 int64s = 7 [packed = true]; optional string name = 8;
    optional bytes raw = 9; repeated double doubles = 10 [packed = true]; repeated Entry external = 13; optional int32 location = 14;
  }
  message Entry { optional string key = 1; optional string value = 2; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; optional Shape shape = 2; }
  message Shape { repeated Axis axes = 1; }
  message Axis { optional int64 length = 1; optional string name = 2; }`;

/** The types of the messages. */
export const { Model, Tensor } = protobuf.parse(SCHEMA).root;

/** The dtype of each element type, by its number. */
export const ELEMENTS = `- float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64
  complex64 complex128 bfloat16`.split(/\s+/);

const ATTRIBUTE_TYPES = ['-', 'float', 'int', 'string', 'tensor', 'graph', 'floats', 'ints', 'strings'];

/** A tensor's message, from a typed array. */
export function tensor(
  data,
  shape = [data.length],
  dtype = data.constructor.name.replace(/Big|Array/g, '').toLowerCase(),
) {
  return { shape, type: ELEMENTS.indexOf(dtype), raw: new Uint8Array(data.buffer, data.byteOffset, data.byteLength) };
}

/** An int64 vector, or for one number a scalar. */
export const int64 = (values) =>
  tensor(BigInt64Array.from([values].flat(), BigInt), Array.isArray(values) ? [values.length] : []);

/** A float32 vector, or for one number a scalar. */
export const float32 = (values) =>
  tensor(Float32Array.from([values].flat()), Array.isArray(values) ? [values.length] : []);

/** Whole numbers are integers, so a float that is whole is written `{ float: 2 }`. Any field can be given in that way. */
function attribute([name, value]) {
  const first = [value].flat()[0];
  const scalar = typeof first === 'string' ? 'string' : [value].flat().every(Number.isInteger) ? 'int' : 'float';
  const isFields = typeof value === 'object' && !Array.isArray(value);
  const fields = isFields ? value : { [Array.isArray(value) ? `${scalar}s` : scalar]: value };
  return { name, type: ATTRIBUTE_TYPES.findIndex((field) => field in fields), ...fields };
}

/** A node. `type` may start with a domain, as in 'com.microsoft:Gelu'. Names are separated by spaces, and '-' is one left out. */
export function node(type, inputs, outputs, attributes = {}) {
  const names = (text) => (text.match(/\S+/g) ?? []).map((name) => (name === '-' ? '' : name));
  const [own, domain] = type.split(':').reverse();
  return {
    type: own,
    domain,
    inputs: names(inputs),
    outputs: names(outputs),
    attributes: Object.entries(attributes).map(attribute),
  };
}

/** From a type such as 'float32[batch,3]', or 'float32' for any rank. */
function valueOf([name, type]) {
  const [, dtype, lengths] = /^(\w+)(?:\[(.*)\])?$/.exec(type);
  const axes = lengths
    ?.match(/[^,]+/g)
    ?.map((length) => (/^\d+$/.test(length) ? { length: Number(length) } : { name: length }));
  return {
    name,
    type: { tensor: { element: ELEMENTS.indexOf(dtype), shape: lengths === undefined ? undefined : { axes } } },
  };
}

/** A graph. `inputs` and `outputs` have a type for each name, and `weights` a tensor's message. */
export const graph = ({ inputs = {}, outputs, weights = {}, nodes }) => ({
  name: 'graph',
  nodes,
  initializers: Object.entries(weights).map(([name, message]) => ({ ...message, name })),
  inputs: Object.entries(inputs).map(valueOf),
  outputs: Object.entries(outputs).map(valueOf),
});

/** The bytes of a model with such a graph. */
export function model({ opset = 18, functions = [], ...parts }) {
  const domains = new Set([...parts.nodes, ...functions].flatMap(({ domain }) => domain ?? []));
  const opsets = [{ domain: '', version: opset }, ...Array.from(domains, (domain) => ({ domain, version: 1 }))];
  const message = { irVersion: 10, graph: graph(parts), opsets, functions: functions.map((fn) => ({ ...fn, opsets })) };
  return Model.encode(message).finish();
}
