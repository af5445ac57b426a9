// Just enough protobuf for a model of one node. The numbers are the field numbers of onnx.proto.

function varint(value) {
  const rest = value >>> 7;
  return rest ? [(value & 127) | 128, ...varint(rest)] : [value];
}
const integer = (field, value) => [...varint(field << 3), ...varint(value)];
const message = (field, ...parts) => [...varint((field << 3) | 2), ...varint(parts.flat().length), ...parts.flat()];
const text = (field, value) => message(field, [...Buffer.from(value)]);

const ELEMENT_TYPES = { Float32Array: 1, Int32Array: 6, BigInt64Array: 7 };
const ATTRIBUTE_TYPES = { integer: 2, integers: 7 };

function floatTensor(field, name, shape) {
  const dimensions = shape ? message(2, ...shape.map((length) => message(1, integer(1, length)))) : [];
  return message(field, text(1, name), message(2, message(1, integer(1, ELEMENT_TYPES.Float32Array), dimensions)));
}

function attribute([name, value]) {
  return Array.isArray(value)
    ? message(5, text(1, name), ...value.map((each) => integer(8, each)), integer(20, ATTRIBUTE_TYPES.integers))
    : message(5, text(1, name), integer(3, value), integer(20, ATTRIBUTE_TYPES.integer));
}

function initializer(name, { shape, data }) {
  const type = integer(2, ELEMENT_TYPES[data.constructor.name]);
  const dimensions = shape.map((length) => integer(1, length));
  return message(5, ...dimensions, type, text(8, name), message(9, [...new Uint8Array(data.buffer)]));
}

/** A model that applies `op` to float32 inputs x0, x1, ... of these shapes, then to `constant`, and gives y. */
export function modelOf({ op, attributes = {}, constant }, shapes) {
  const names = shapes.map((_, i) => `x${i}`);
  const operands = [...names, ...(constant ? ['c'] : [])].map((name) => text(1, name));
  const graph = message(
    7,
    message(1, ...operands, text(2, 'y'), text(4, op), ...Object.entries(attributes).map(attribute)),
    text(2, 'job'),
    constant ? initializer('c', constant) : [],
    ...names.map((name, i) => floatTensor(11, name, shapes[i])),
    floatTensor(12, 'y'),
  );
  const [irVersion, operatorSet] = [integer(1, 9), message(8, integer(2, 18))];
  return Uint8Array.from([...irVersion, ...graph, ...operatorSet]);
}
