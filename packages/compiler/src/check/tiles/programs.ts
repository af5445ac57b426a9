// From the config of a Vectorize, a Tiles or an Accumulate to its typed tree.
import { isWeak, promote, storedType } from '../../dtype/promotion.js';
import { isInexact, kindOf, type DType } from '../../dtype/table.js';
import { known, literal, type Known } from '../../tree/known.js';
import { shapeText } from '../../tree/print.js';
import type { TileTree } from '../../tree/program.js';
import type { Local } from '../../tree/tree.js';
import { Checker, type Premises } from '../checker.js';
import { convert } from '../conversion.js';
import { Entry, scopeOf } from '../entry.js';
import { indicesOf, property } from '../members.js';
import { outputsOf, type Request } from '../programs.js';
import { Scope } from '../scope.js';
import { callSnippet } from '../snippets.js';
import { inline } from '../statements.js';
import { describe, itemsOf, list, mistake, type Computed, type Value } from '../values.js';
import { filled, lengthOf, scalarOf } from './making.js';

/** The code of one of the three primitives, and the types that it is called with. */
export interface TileRequest extends Request {
  readonly sizes: Readonly<Record<string, number>>;
  /** The axes of each output of a Vectorize, the block of each output of a Tiles, or the rank of an Accumulate's. */
  readonly outputs:
    | { readonly of: 'Vectorize'; readonly axes: readonly (readonly (string | number)[])[] }
    | { readonly of: 'Tiles'; readonly tiles: readonly (readonly number[])[] }
    | { readonly of: 'Accumulate'; readonly rank: number; readonly combine: 'add' | 'min' | 'max' };
}

/** The length of each name of a signature. Those that `sizes` lacks come with each call, from the first input that has them. */
function lengthsOf(checker: Checker, { inputs, sizes }: TileRequest): Map<string, Known> {
  const lengths = new Map(Object.entries(sizes).map(([name, size]) => [name, literal(size)]));
  inputs.forEach((input, index) => {
    if (input.as !== 'tile') return;
    input.axes.forEach((name, axis) => {
      if (typeof name === 'number' || lengths.has(name)) return;
      const length = known('weakInt', name, 'lengths', (call) =>
        call.inputs[index]!.layout.shape.at(axis - input.axes.length)!,
      );
      lengths.set(name, lengthOf(checker, length));
    });
  });
  return lengths;
}

function shaped(
  checker: Checker,
  values: readonly Computed[],
  shapes: readonly (readonly Known[])[],
  broadcasts: boolean,
): Local[] {
  if (values.length !== shapes.length)
    throw mistake(`The code gives ${values.length} results, but there are ${shapes.length} outputs.`);
  return values.map((value, i) => {
    const [{ shape }, wanted] = [value.local, shapes[i]!];
    if (broadcasts) return filled(checker, wanted, value).local;
    if (checker.sameShape(shape, wanted)) return value.local;
    throw mistake(`Result ${i} has the shape ${shapeText(shape)}, but the signature says ${shapeText(wanted)}.`);
  });
}

/** The indices and the value of each `{ at, value }`. A sum has Sum's dtype. */
function contributions(
  checker: Checker,
  result: Value,
  { dtype, outputs }: TileRequest & { outputs: { of: 'Accumulate' } },
): Local[] {
  const records = result.kind === 'group' && result.list ? itemsOf(result) : [result];
  const wrong = records.find((each) => each.kind !== 'group' || each.list || each.fields.size !== 2);
  if (wrong || records.length === 0)
    throw mistake(
      `The result must be { at, value } or an array of those, not ${wrong ? describe(wrong) : 'an empty array'}.`,
    );
  const values = records.map((record) => scalarOf(property(checker, record, 'value'), "A 'value'"));
  const promoted = values.map(({ type }) => type).reduce(promote);
  const own = storedType(promoted);
  const summed: DType = isInexact(own) || outputs.combine !== 'add' ? own : kindOf(own) === 'uint' ? 'uint64' : 'int64';
  return records.flatMap((record, i) => [
    ...indicesOf(checker, [property(checker, record, 'at')], outputs.rank, 'tensor'),
    convert(
      checker,
      dtype || (isWeak(promoted) && !isInexact(own)) ? values[i]! : convert(checker, values[i]!, own),
      dtype ?? summed,
      dtype ? 'wrap' : 'fit',
    ).local,
  ]);
}

/** Checks the code of a Vectorize, a Tiles or an Accumulate. */
export function checkTiles(request: TileRequest, premises: Premises): TileTree {
  const { outputs } = request;
  return Checker.settle(inline, premises, (checker) => {
    const [entry, lengths] = [new Entry(checker), lengthsOf(checker, request)];
    const scope = new Scope(scopeOf(request.constants));
    for (const [name, length] of lengths) scope.define(name, length);
    const lengthFor = (axis: string | number) => (typeof axis === 'number' ? literal(axis) : lengths.get(axis)!);
    const args = entry.arguments(request.inputs, lengthFor);
    if (outputs.of === 'Tiles') args.push(list(outputs.tiles[0]!.map((_, axis) => entry.position(axis))));
    const finish = (result: Value) => {
      if (outputs.of === 'Accumulate') return contributions(checker, result, { ...request, outputs });
      const shapes = (outputs.of === 'Tiles' ? outputs.tiles : outputs.axes).map((axes) => axes.map(lengthFor));
      return shaped(checker, outputsOf(checker, result, request.dtype), shapes, outputs.of === 'Tiles');
    };
    const code = checker.lambda(entry.inputs, () => callSnippet(checker, 'code', request.code, scope, args, finish));
    const dtypes = (outputs.of === 'Accumulate' ? code.outputs.slice(-1) : code.outputs).map(
      ({ type }) => type as DType,
    );
    const { wholePowers, assumptions } = checker;
    return { kind: 'tiles', lambdas: { code }, dtypes, origins: entry.origins, wholePowers, assumptions };
  });
}
