// A formula as one call: of a primitive with its members' code chained, or of a kernel with an epilogue.
import { chainCode, sameShape, type Link, type Member, type Piece, type Scalar } from '@opyard/compiler';
import { BufferArgs } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import type { Epilogue, Kernel } from '../contract/kernel.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import { Generate, Map as MapFunction, Reduce } from '../primitives/declarations.js';
import { Vectorize } from '../primitives/tile-declarations.js';
import { Tensor } from '../tensor/tensor.js';
import { asRows, formOf } from './forms.js';
import { isHead, isResult, nodesOf, valuesOf } from './formula.js';
import type { Config, Formula, Head, Node, Value } from './formula.js';
import type { Launch } from './step.js';
import { sameElements } from './views.js';

type Leaf = Tensor | Scalar;

/** The constants of a fused call. */
class Constants {
  readonly values: Record<string, Scalar> = {};
  #count = 0;

  pieceOf({ code, load, store, dtype, commutative, constants = {} }: Config): Piece {
    const names = Object.entries(constants).map(([name, value]) => {
      const given = `${name}_${this.#count++}`;
      this.values[given] = value;
      return [name, given];
    });
    return { code, load, store, dtype, commutative: commutative === true, names: Object.fromEntries(names) };
  }
}

/** Writes nodes as the members of a chain. Its leaves are its inputs from `first` on. */
class ChainWriter {
  readonly leaves: Leaf[] = [];
  readonly #members: Member[] = [];
  readonly #links = new Map<Node, (result: number) => Link>();

  constructor(
    private readonly constants: Constants,
    private readonly first = 0,
    /** Whether the code gets tensors whole, and last an index. */
    private readonly indexed = false,
  ) {}

  /** Adds a member, which stands for `node` if that is given. */
  add(member: Member, node?: Node): Link {
    const index = this.#members.push(member) - 1;
    if (node) this.#links.set(node, (result) => ({ member: index, result }));
    return { member: index, result: 0 };
  }

  /** Has one of the chain's inputs stand for a node. */
  give(node: Node, input: number): void {
    this.#links.set(node, () => ({ input }));
  }

  /** Adds what a value needs. */
  link(value: Value): Link {
    if (!isResult(value)) {
      const input = { input: this.first + this.#indexOf(value) };
      return this.indexed && value instanceof Tensor ? this.add({ kind: 'read', args: [input, { input: -1 }] }) : input;
    }
    const node = value.node as Exclude<Node, Head>;
    if (!this.#links.has(node)) {
      const args = node.args.map((arg) => this.link(arg));
      const { kind } = node;
      this.add(kind === 'add' ? { kind, args } : { kind, args, piece: this.constants.pieceOf(node.config) }, node);
    }
    return this.#links.get(node)!(value.index);
  }

  code(outputs: readonly Link[]) {
    return chainCode({ members: this.#members, outputs });
  }

  codeOf(formula: Formula) {
    return this.code(valuesOf(formula).map((value) => this.link(value)));
  }

  #indexOf(leaf: Leaf): number {
    const isSame = (other: Leaf) =>
      other instanceof Tensor &&
      leaf instanceof Tensor &&
      other.sharesStorage(leaf) &&
      sameElements(other.layout, leaf.layout);
    const found = this.leaves.findIndex(isSame);
    return found >= 0 ? found : this.leaves.push(leaf) - 1;
  }
}

interface Call {
  readonly fn: AnyFunction;
  readonly inputs: readonly Leaf[];
  readonly outputs?: readonly Tensor[];
  readonly config: object;
}

const headOf = (formula: Formula) => nodesOf(valuesOf(formula)).find(isHead)!;
const onTensors = (leaves: readonly Leaf[], view: (tensor: Tensor) => Tensor) =>
  leaves.map((leaf) => (leaf instanceof Tensor ? view(leaf) : leaf));

function mapCall(formula: Formula, constants: Constants): Call {
  const writer = new ChainWriter(constants);
  return { fn: MapFunction, config: { code: writer.codeOf(formula) }, inputs: writer.leaves };
}

/** A Generate gets its inputs whole, so the maps after it read theirs at its index. */
function generateCall(formula: Formula, constants: Constants): Call {
  const head = headOf(formula);
  const own = head.launch.inputs.all.map(({ value }) => value);
  const args = [...own.keys()].map((input) => ({ input }));
  const writer = new ChainWriter(constants, own.length, true);
  const piece = constants.pieceOf(head.launch.call.launch!.config as Config);
  writer.add({ kind: 'map', piece, args: [...args, { input: -1 }] }, head);
  const config = { shape: formula.shape, code: writer.codeOf(formula) };
  return { fn: Generate, config, inputs: [...own, ...writer.leaves] };
}

function reduceCall(formula: Formula, constants: Constants): Call {
  const fold = nodesOf(valuesOf(formula)).find(({ kind }) => kind === 'fold') as Node & { config: Config };
  const piece = constants.pieceOf(fold.config);
  const [load, combine, store] = [
    new ChainWriter(constants),
    new ChainWriter(constants),
    new ChainWriter(constants, 1),
  ];
  const args = fold.args.map((arg) => load.link(arg));
  store.add({ kind: 'store', piece, args: [{ input: 0 }] }, fold);
  const config = {
    load: load.code([load.add({ kind: 'load', piece, args: [...args, { input: -1 }] })]),
    code: combine.code([combine.add({ kind: 'combine', piece, args: [{ input: 0 }, { input: 1 }] })]),
    store: store.codeOf(formula),
    stored: store.leaves.length,
    identity: fold.config.identity,
    commutative: piece.commutative,
    axis: formula.axes,
    keepDims: true,
  };
  const loaded = onTensors(load.leaves, (tensor) => tensor.broadcastTo(formula.shape));
  return { fn: Reduce, config, inputs: [...loaded, ...store.leaves] };
}

function rowsCall(formula: Formula, constants: Constants): Call {
  const writer = new ChainWriter(constants);
  const code = writer.codeOf(formula);
  const tensors = formula.outputs.map(({ tensor }) => tensor);
  const isRow = (leaf: Leaf) => leaf instanceof Tensor && sameShape(leaf.shape, formula.shape);
  const axesOf = (leaves: readonly Leaf[]) => leaves.map((leaf) => (isRow(leaf) ? '(n)' : '()')).join();
  const inRows = (tensor: Tensor) => tensor.viewAs(asRows(tensor.layout, formula)!);
  return {
    fn: Vectorize,
    config: { code, signature: `${axesOf(writer.leaves)}->${axesOf(tensors)}` },
    inputs: onTensors(writer.leaves, inRows),
    outputs: tensors.map(inRows),
  };
}

const CALLS = { map: mapCall, generate: generateCall, reduce: reduceCall, rows: rowsCall };

/** The head's kernel, with the maps' inputs after its own. */
function withEpilogue(formula: Formula, constants: Constants): Launch {
  const head = headOf(formula);
  const writer = new ChainWriter(constants, 1);
  writer.give(head, 0);
  const config = { code: writer.codeOf(formula), constants: constants.values, ...formula.settings };
  const own = head.launch.call.launch!;
  const count = head.launch.inputs.size;
  const first = ({ args }: BufferArgs) => BufferArgs.from(args.slice(0, count));
  const kernel: Kernel = {
    ...own.kernel,
    plan: (inputs, outputs, context) => own.kernel.plan?.(first(inputs), outputs, context),
    calc(inputs, outputs, context) {
      const epilogue: Epilogue = { config, inputs: BufferArgs.from(inputs.args.slice(count)).all };
      own.kernel.calc(first(inputs), outputs, Object.assign(context, { epilogue }));
    },
  };
  return {
    call: { ...own, kernel, launch: undefined, planned: undefined },
    inputs: BufferArgs.from([...head.launch.inputs.args, ...writer.leaves]),
    outputs: BufferArgs.from([formula.outputs[0]!.tensor]),
  };
}

/** The launch of a formula, compiled. Throws if its code is past a limit, or cannot run in this form. */
export function launchFor(formula: Formula, dispatcher: Dispatcher): Launch {
  const [form, constants] = [formOf(formula)!, new Constants()];
  if (form === 'epilogue') return withEpilogue(formula, constants);
  const made = CALLS[form](formula, constants);
  const tensors = made.outputs ?? formula.outputs.map(({ tensor }) => tensor);
  const [inputs, outputs] = [BufferArgs.from(made.inputs), BufferArgs.from(tensors)];
  const given = { ...made.config, ...formula.settings, constants: constants.values };
  const call = dispatcher.resolve(made.fn, inputs, outputs, given, undefined, tensors[0]!.device);
  const { kernel, config, place, standIns } = call;
  if (kernel.plan && !standIns)
    call.planned ??= { plan: kernel.plan(inputs, outputs, { config, device: place.device }) };
  return { call, inputs, outputs };
}
