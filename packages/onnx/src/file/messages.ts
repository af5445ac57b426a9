// The parts of onnx.proto that running a model needs. The numbers are its field numbers.
import protobuf from 'protobufjs/minimal.js';
import { badFile } from '../errors.js';

const bigintOf = ({ low, high }: protobuf.Long) => (BigInt(high) << 32n) | BigInt(low >>> 0);

// protobufjs makes its own decoders with `eval`, which a page's security policy may forbid. Its reader needs none.
const SCALARS = {
  int: { wire: 0, read: (reader: protobuf.Reader) => bigintOf(reader.int64()) },
  count: { wire: 0, read: (reader: protobuf.Reader) => Number(bigintOf(reader.int64())) },
  double: { wire: 1, read: (reader: protobuf.Reader) => reader.double() },
  float: { wire: 5, read: (reader: protobuf.Reader) => reader.float() },
  string: { wire: 2, read: (reader: protobuf.Reader) => reader.string() },
  bytes: { wire: 2, read: (reader: protobuf.Reader): Uint8Array => reader.bytes() },
};

const MESSAGES = {
  model: { graph: [7, 'graph'], opsets: [8, 'opset', 'many'], functions: [25, 'function', 'many'] },
  opset: { domain: [1, 'string'], version: [2, 'count'] },
  graph: {
    nodes: [1, 'node', 'many'],
    initializers: [5, 'tensor', 'many'],
    inputs: [11, 'value', 'many'],
    outputs: [12, 'value', 'many'],
    sparseInitializers: [15, 'bytes', 'many'],
  },
  function: {
    name: [1, 'string'],
    inputs: [4, 'string', 'many'],
    outputs: [5, 'string', 'many'],
    nodes: [7, 'node', 'many'],
    opsets: [9, 'opset', 'many'],
    domain: [10, 'string'],
    defaults: [11, 'attribute', 'many'],
    overload: [13, 'string'],
  },
  node: {
    inputs: [1, 'string', 'many'],
    outputs: [2, 'string', 'many'],
    name: [3, 'string'],
    type: [4, 'string'],
    attributes: [5, 'attribute', 'many'],
    domain: [7, 'string'],
    overload: [8, 'string'],
  },
  attribute: {
    name: [1, 'string'],
    float: [2, 'float'],
    int: [3, 'int'],
    string: [4, 'string'],
    tensor: [5, 'tensor'],
    graph: [6, 'graph'],
    floats: [7, 'float', 'many'],
    ints: [8, 'int', 'many'],
    strings: [9, 'string', 'many'],
    type: [20, 'count'],
    reference: [21, 'string'],
  },
  tensor: {
    shape: [1, 'count', 'many'],
    type: [2, 'count'],
    floats: [4, 'float', 'many'],
    int32s: [5, 'count', 'many'],
    int64s: [7, 'int', 'many'],
    name: [8, 'string'],
    raw: [9, 'bytes'],
    doubles: [10, 'double', 'many'],
    uint64s: [11, 'int', 'many'],
    external: [13, 'entry', 'many'],
    location: [14, 'count'],
  },
  entry: { key: [1, 'string'], value: [2, 'string'] },
  value: { name: [1, 'string'], type: [2, 'type'] },
  type: { tensor: [1, 'tensorType'] },
  tensorType: { element: [1, 'count'], shape: [2, 'shape'] },
  shape: { axes: [1, 'axis', 'many'] },
  axis: { length: [1, 'count'], name: [2, 'string'] },
} as const;

type Messages = typeof MESSAGES;
type Kind = keyof Messages | keyof typeof SCALARS;
type Field = readonly [number: number, kind: Kind, many?: 'many'];
type One<Of> = Of extends keyof typeof SCALARS
  ? ReturnType<(typeof SCALARS)[Of]['read']>
  : Message<Of & keyof Messages>;

/** A decoded message. A repeated field is always an array, and any other may be missing. */
export type Message<Name extends keyof Messages> = {
  readonly [Key in keyof Messages[Name]]: Messages[Name][Key] extends readonly [number, infer Of, ...infer Many]
    ? Many extends []
      ? One<Of> | undefined
      : readonly One<Of>[]
    : never;
};

/** A graph inside a node adds three levels. */
const MAX_DEPTH = 200;

const FIELDS = new Map(
  Object.entries(MESSAGES).map(([name, fields]) => [
    name,
    new Map(Object.entries<Field>(fields).map(([key, [number, kind, many]]) => [number, { key, kind, many }])),
  ]),
);

const isScalar = (kind: Kind): kind is keyof typeof SCALARS => kind in SCALARS;

function decode(name: keyof Messages, bytes: Uint8Array, depth: number): Record<string, unknown> {
  if (depth > MAX_DEPTH) throw badFile(`Its messages nest more than ${MAX_DEPTH} deep.`);
  const [reader, fields] = [protobuf.Reader.create(bytes), FIELDS.get(name)!];
  const message: Record<string, unknown> = {};
  for (const { key, many } of fields.values()) message[key] = many && [];
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const [field, wire] = [fields.get(tag >>> 3), tag & 7];
    if (!field) {
      reader.skipType(wire);
      continue;
    }
    const { key, kind, many } = field;
    const add = (value: unknown) => (many ? (message[key] as unknown[]).push(value) : (message[key] = value));
    if (wire === (isScalar(kind) ? SCALARS[kind].wire : 2)) {
      add(isScalar(kind) ? SCALARS[kind].read(reader) : decode(kind, reader.bytes(), depth + 1));
    } else if (wire === 2 && many && isScalar(kind)) {
      const packed = protobuf.Reader.create(reader.bytes());
      while (packed.pos < packed.len) add(SCALARS[kind].read(packed));
    } else {
      throw badFile(`It is damaged, or is not an ONNX model: the field '${key}' of a ${name} has the wrong form.`);
    }
  }
  return message;
}

/** The message in a model's file. Its bytes are views of `bytes`. */
export const decodeModel = (bytes: Uint8Array) => decode('model', bytes, 0) as Message<'model'>;
