// From a model's message to its graph: names become numbers, and its own functions are expanded where they are called.
import { OpyardError, type Runtime } from '@opyard/core';
import { badFile, unsupported, within } from '../errors.js';
import type { Message } from '../file/messages.js';
import { storedOf, type Stored } from '../file/tensors.js';
import { LATEST_OPSET, operatorFor } from '../operators/index.js';
import { identity } from '../operators/shapes.js';
import { PREPARED, type TwoSteps } from '../run/operator.js';
import { attributeOf, constantOf } from './attributes.js';
import type { Declared, Graph, Id, Node } from './graph.js';
import { graphOf } from './order.js';

const MAX_NODES = 500_000;
const MAX_NESTING = 64;

/** What the nodes of one graph, or of one call of a function, can see. */
interface Scope {
  readonly names: Map<string, Id | undefined>;
  readonly outer?: Scope | undefined;
  readonly opsets: ReadonlyMap<string, number>;
  /** The functions that are being expanded, and the attributes that the last was called with. */
  readonly callers: readonly Message<'function'>[];
  readonly given: ReadonlyMap<string | undefined, Given>;
  readonly depth: number;
}

/** An attribute, with the scope in which it was written: a subgraph's names mean what they do there. */
interface Given {
  readonly message: Message<'attribute'>;
  readonly scope: Scope;
}

const domainOf = (name = '') => (name === 'ai.onnx' ? '' : name);
const opsetsOf = (opsets: readonly Message<'opset'>[]) =>
  opsets.map(({ domain, version = 0 }) => [domainOf(domain), version] as const);
const functionKey = (domain?: string, name?: string, overload = '') => `${domainOf(domain)}\0${name}\0${overload}`;

/** What a file says of an input or an output. */
export function declaredOf({ type }: Message<'value'>): Declared {
  const shape = type?.tensor?.shape?.axes.map(({ length = -1, name }) => (length >= 0 ? length : name || null));
  return { element: type?.tensor?.element, shape };
}

/** Reads one model. */
export class GraphReader {
  readonly constants = new Map<Id, Stored>();
  readonly #functions: ReadonlyMap<string, Message<'function'>>;
  readonly #missing = new Set<string>();
  /** The first thing that is valid but not supported. Missing operators are reported before it. */
  #refusal: OpyardError | undefined;
  #values = 0;
  #nodes = 0;

  constructor(
    private readonly rt: Runtime,
    private readonly model: Message<'model'>,
  ) {
    this.#functions = new Map(model.functions.map((fn) => [functionKey(fn.domain, fn.name, fn.overload), fn]));
  }

  /** The main graph, and the messages of its inputs. One that has an initializer is a constant. */
  read(): { graph: Graph; inputs: Message<'value'>[]; outputs: readonly Message<'value'>[] } {
    const { graph: message, opsets } = this.model;
    if (!message?.outputs.length) throw badFile('It is not an ONNX model, or its graph has no outputs.');
    const root = { names: new Map(), opsets: new Map(opsetsOf(opsets)), callers: [], given: new Map(), depth: 0 };
    const graph = this.#graph(message, root);
    if (this.#missing.size > 0) {
      const advice = "A plug-in's Function of the same name serves a node of any domain but ONNX's own.";
      throw new OpyardError(
        'UNKNOWN_FUNCTION',
        `These operators are missing: ${[...this.#missing].sort().join(', ')}. ${advice}`,
      );
    }
    if (this.#refusal) throw this.#refusal;
    return { graph, inputs: inputsOf(message), outputs: message.outputs };
  }

  #graph(message: Message<'graph'>, outer: Scope): Graph {
    const scope = { ...outer, names: new Map(), outer, depth: outer.depth + 1 };
    if (message.sparseInitializers.length > 0) throw unsupported('A sparse initializer');
    for (const tensor of message.initializers) {
      const id = this.#define(tensor.name, scope);
      this.#attempt(`The initializer '${tensor.name}'`, () => this.constants.set(id, storedOf(tensor)));
    }
    const inputs = inputsOf(message).map(({ name }) => this.#define(name, scope));
    const nodes = this.#body(message.nodes, scope);
    const outputs = message.outputs.map(({ name }) => find(name, scope));
    if (outputs.includes(undefined)) throw badFile('An output of a graph has no value.');
    const inputRanks = inputsOf(message).map((input) => declaredOf(input).shape?.length);
    return graphOf({ inputs, inputRanks, outputs: outputs as Id[], declared: message.outputs.map(declaredOf), nodes });
  }

  #body(nodes: readonly Message<'node'>[], scope: Scope): Node[] {
    if (scope.depth > MAX_NESTING) throw badFile(`Its graphs and functions nest more than ${MAX_NESTING} deep.`);
    this.#count(nodes.length);
    const made = nodes.map(({ outputs }) => outputs.map((name) => (name ? this.#define(name, scope) : undefined)));
    return nodes.flatMap((node, i) => this.#node(node, made[i]!, scope));
  }

  #node(message: Message<'node'>, outputs: readonly (Id | undefined)[], scope: Scope): Node[] {
    const { type = '', name, overload } = message;
    const domain = domainOf(message.domain);
    const label = `${type} '${name || message.outputs[0]}'`;
    this.#count((message.inputs.length + message.attributes.length) / 16);
    const inputs = message.inputs.map((input) => find(input, scope));
    const given = new Map(
      message.attributes.flatMap((each) => {
        const found = each.reference ? scope.given.get(each.reference) : { message: each, scope };
        return found ? [[each.name, found] as const] : [];
      }),
    );
    const fn = this.#functions.get(functionKey(domain, type, overload));
    if (fn) return this.#expand(fn, { label, inputs, outputs }, given, scope);

    const opset = scope.opsets.get(domain) ?? 0;
    if (domain === '' && opset < 1) throw badFile('It does not say which opset it is written for.');
    if (domain === '' && type === 'Constant') {
      const written = Array.from(given, ([key, each]) => ({ ...each.message, name: key }));
      this.#attempt(label, () => this.constants.set(outputs[0] ?? this.#values++, constantOf(written)));
      return [];
    }
    const operator = operatorFor(this.rt, domain, type);
    if (!operator) this.#missing.add(domain ? `${type} (${domain})` : type);
    const attributes = new Map();
    this.#attempt(label, () => {
      for (const [key, each] of given)
        attributes.set(
          key,
          attributeOf(each.message, (graph) => this.#graph(graph, { ...each.scope, depth: scope.depth })),
        );
      // Before opset 7, attributes chose how to broadcast and whether to train.
      if (domain === '' && (opset > LATEST_OPSET || (opset < 7 && given.size > 0))) throw unsupported(`Opset ${opset}`);
    });
    const node = { label, opset, inputs, outputs, attributes };
    return operator && 'finish' in operator ? this.#inTwo(node, operator) : [{ ...node, operator: operator! }];
  }

  #inTwo(node: Omit<Node, 'operator'>, { prepare, from, gives, finish }: TwoSteps): Node[] {
    const between = Array.from({ length: gives }, () => this.#values++);
    const inputs = Array.from({ length: PREPARED }, (_, i) => node.inputs[i]);
    const wanted = inputs.map((id, i) => (!from || from.includes(i) ? id : undefined));
    return [
      { ...node, operator: prepare, inputs: wanted, outputs: between },
      { ...node, operator: finish, inputs: [...inputs, ...between] },
    ];
  }

  #expand(
    fn: Message<'function'>,
    call: Pick<Node, 'label' | 'inputs' | 'outputs'>,
    given: Scope['given'],
    caller: Scope,
  ) {
    if (caller.callers.includes(fn)) throw badFile(`Its function '${fn.name}' calls itself.`);
    if (call.inputs.length > fn.inputs.length || call.outputs.length > fn.outputs.length)
      throw badFile(`${call.label} has more inputs or outputs than its function.`);
    this.#count((fn.inputs.length + fn.defaults.length + fn.opsets.length + caller.opsets.size) / 16);
    const scope: Scope = {
      names: new Map(fn.inputs.map((name, i) => [name, call.inputs[i]])),
      opsets: new Map([...caller.opsets, ...opsetsOf(fn.opsets)]),
      callers: [...caller.callers, fn],
      given: new Map([...fn.defaults.map((message) => [message.name, { message, scope: caller }] as const), ...given]),
      depth: caller.depth + 1,
    };
    const body = this.#body(fn.nodes, scope);
    const common = { label: call.label, operator: identity, opset: LATEST_OPSET, attributes: new Map() };
    const handOver = (id: Id | undefined, i: number) => ({
      ...common,
      inputs: [find(fn.outputs[i], scope)],
      outputs: [id],
    });
    return [...body, ...call.outputs.map(handOver)];
  }

  /** Functions that call each other can multiply a small file without end. Long lists count as nodes too. */
  #count(nodes: number): void {
    if ((this.#nodes += nodes) > MAX_NODES)
      throw badFile(`It has more than ${MAX_NODES} nodes, once its functions are expanded.`);
  }

  #define(name: string | undefined, { names }: Scope): Id {
    if (!name || names.has(name)) throw badFile(name ? `The value '${name}' is given twice.` : 'A value has no name.');
    names.set(name, this.#values);
    return this.#values++;
  }

  #attempt(place: string, work: () => void): void {
    try {
      work();
    } catch (cause) {
      const error = within(place, cause);
      if (error.code === 'BAD_FILE') throw error;
      this.#refusal ??= error;
    }
  }
}

function inputsOf({ inputs, initializers }: Message<'graph'>): Message<'value'>[] {
  const constants = new Set(initializers.map(({ name }) => name));
  return inputs.filter(({ name }) => !constants.has(name));
}

/** The value that a name stands for. An empty name is an input that is left out. */
function find(name: string | undefined, scope: Scope): Id | undefined {
  if (!name) return undefined;
  for (let each: Scope | undefined = scope; each; each = each.outer)
    if (each.names.has(name)) return each.names.get(name);
  throw badFile(`Nothing gives the value '${name}'.`);
}
