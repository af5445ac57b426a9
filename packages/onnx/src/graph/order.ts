import { badFile } from '../errors.js';
import { readsOf, type Graph, type Id, type Node } from './graph.js';

/** The nodes, each after those that it reads from, and otherwise in the order given. */
function sorted(nodes: readonly Node[]): Node[] {
  const makers = new Map(nodes.flatMap((node) => node.outputs.map((id) => [id, node] as const)));
  const [done, open] = [new Set<Node>(), new Set<Node>()];
  // A stack of its own, since a chain of nodes may be longer than the engine's.
  const stack = nodes.toReversed();
  for (let node; (node = stack.at(-1));) {
    if (done.has(node) || open.delete(node)) {
      done.add(stack.pop()!);
      continue;
    }
    open.add(node);
    for (const id of readsOf(node)) {
      const maker = makers.get(id);
      if (maker && open.has(maker)) throw badFile(`Its graph has a cycle, through ${maker.label}.`);
      if (maker && !done.has(maker)) stack.push(maker);
    }
  }
  return [...done];
}

/** A graph of those nodes that its outputs need, in an order in which they can run. */
export function graphOf({ inputs, inputRanks, outputs, declared, nodes }: Omit<Graph, 'captures'>): Graph {
  const needed = new Set<Id | undefined>(outputs);
  const kept = sorted(nodes)
    .reverse()
    .filter((node) => {
      if (!node.outputs.some((id) => id !== undefined && needed.has(id))) return false;
      for (const id of readsOf(node)) needed.add(id);
      return true;
    })
    .reverse()
    .map((node) => ({ ...node, outputs: node.outputs.map((id) => (needed.has(id) ? id : undefined)) }));
  for (const id of [...inputs, ...kept.flatMap((node) => node.outputs)]) needed.delete(id);
  return { inputs, inputRanks, outputs, declared, nodes: kept, captures: [...needed] as Id[] };
}
