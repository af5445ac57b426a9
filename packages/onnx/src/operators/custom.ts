// A node of a domain that ONNX does not define calls the registered Function of its type.
import { OpyardError, propertiesOf, type Runtime, type Schema } from '@opyard/core';
import { isGraph, type Attribute } from '../graph/graph.js';
import type { Call, Operator } from '../run/operator.js';

/** ONNX has no boolean attributes, so 0 and 1 serve where the config wants one. */
function converted(value: unknown, schema: (Schema & { readonly items?: Schema }) | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => converted(item, schema?.items));
  return schema?.type === 'boolean' && (value === 0 || value === 1) ? value === 1 : value;
}

function plain(call: Call, name: string, attribute: Attribute): unknown {
  if (typeof attribute !== 'object' || Array.isArray(attribute)) return attribute;
  const { shape, elements } = (!isGraph(attribute) && call.constant(name)) || {};
  if (elements && shape!.length <= 1) return shape!.length === 0 ? Number(elements[0]) : elements.map(Number);
  throw new OpyardError(
    'BAD_CONFIG',
    `The attribute '${name}' is a graph or a large tensor, which a config cannot hold.`,
  );
}

/** The operator that calls a Function by name, with the node's attributes as its config. */
export function custom(rt: Runtime, name: string): Operator {
  const run = (call: Call) => {
    const properties = propertiesOf(rt.describe(name));
    const config = Array.from(call.node.attributes, ([key, value]) => [
      key,
      converted(plain(call, key, value), properties[key]),
    ]);
    return call.all(
      name,
      call.values.map((_, input) => call.optional(input)),
      Object.fromEntries(config),
    );
  };
  return Object.assign(run, { pure: false as const });
}
