// A model as it is run. Every value has a number of its own, in all graphs, so names and scopes play no further part.
import type { Stored } from '../file/tensors.js';
import type { Operator } from '../run/operator.js';

/** The number of a value. */
export type Id = number;

/** An attribute's value. Integers are exact up to 2^53. */
export type Attribute = number | string | readonly number[] | readonly string[] | Stored | Graph;

/** One use of an operator. An input or output that is left out is undefined. */
export interface Node {
  /** The operator's type and the node's name, for messages. */
  readonly label: string;
  readonly operator: Operator;
  /** The version of the operator's domain. */
  readonly opset: number;
  readonly inputs: readonly (Id | undefined)[];
  readonly outputs: readonly (Id | undefined)[];
  readonly attributes: ReadonlyMap<string, Attribute>;
}

/** Nodes in an order in which they can run. Those of a subgraph may also read values of the graphs around it. */
export interface Graph {
  readonly inputs: readonly Id[];
  /** The rank that the file gives each input. */
  readonly inputRanks: readonly (number | undefined)[];
  readonly outputs: readonly Id[];
  /** The element type and rank that the file gives each output. Only a loop that never turns needs them. */
  readonly declared: readonly Declared[];
  readonly nodes: readonly Node[];
  /** The values that it reads from outside, constants included. */
  readonly captures: readonly Id[];
}

/** What a file says of a value. */
export interface Declared {
  readonly element: number | undefined;
  readonly shape: readonly (number | string | null)[] | undefined;
}

/** Whether an attribute is a subgraph. */
export const isGraph = (attribute: Attribute | undefined): attribute is Graph =>
  typeof attribute === 'object' && 'nodes' in attribute;

/** All that a node reads, through its subgraphs too. */
export const readsOf = ({ inputs, attributes }: Node): Id[] => [
  ...inputs.filter((id) => id !== undefined),
  ...Array.from(attributes.values()).flatMap((each) => (isGraph(each) ? each.captures : [])),
];
