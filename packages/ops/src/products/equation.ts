// An Einsum's equation, matched with its inputs.
import { OpyardError, formatSpec, type TensorSpec } from '@opyard/core';

/** A name for each axis: its letter, or for one of an ellipsis, its place from the end of that. */
export type Labels = readonly string[];

/** The labels of each input and of the output, and the length that each label's axes broadcast to. */
export interface Equation {
  readonly inputs: readonly Labels[];
  readonly output: Labels;
  readonly lengths: ReadonlyMap<string, number>;
}

const TERM = String.raw`[a-zA-Z]*(?:\.\.\.[a-zA-Z]*)?`;
const EQUATION = new RegExp(`^${TERM}(?:,${TERM})*(?:->${TERM})?$`);

const lettersOf = (term: string) => term.match(/[a-z]/gi) ?? [];

function labelsOf(term: string, unnamed: number): string[] {
  const [before, after] = term.split('...');
  const between = after === undefined ? [] : Array.from({ length: unnamed }, (_, i) => String(unnamed - i));
  return [...lettersOf(before!), ...between, ...lettersOf(after ?? '')];
}

function lengthsOf(inputs: readonly Labels[], xs: readonly TensorSpec[]): Map<string, number> {
  const lengths = new Map<string, number>();
  inputs.forEach((labels, i) =>
    labels.forEach((label, axis) => {
      const { shape } = xs[i]!;
      const [length, onDiagonal, known] = [shape[axis]!, shape[labels.indexOf(label)]!, lengths.get(label) ?? 1];
      if (length !== onDiagonal || (length !== known && length !== 1 && known !== 1)) {
        const reason = `Axis ${axis} of input ${i}, ${formatSpec(xs[i]!)}, must have length ${length === onDiagonal ? known : onDiagonal}`;
        throw new OpyardError('SHAPE_MISMATCH', `${reason}, as an earlier one of its label has.`);
      }
      lengths.set(label, known === 1 ? length : known);
    }),
  );
  return lengths;
}

/** Reads an equation by NumPy's rules, or refuses it. */
export function equationOf(text: string, xs: readonly TensorSpec[]): Equation {
  const refuse = (reason: string) => new OpyardError('BAD_CONFIG', `The equation '${text}' ${reason}.`);
  const packed = text.replaceAll(' ', '');
  if (!EQUATION.test(packed)) throw refuse("must be like 'ij,jk->ik' or '...ij,j'");
  const [left, right] = packed.split('->');
  const terms = left!.split(',');
  if (terms.length !== xs.length) throw refuse(`has ${terms.length} inputs, but the call has ${xs.length}`);

  const unnamed = terms.map((term, i) => {
    const count = xs[i]!.shape.length - lettersOf(term).length;
    if (count === 0 || (count > 0 && term.includes('...'))) return count;
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `Input ${i} is ${formatSpec(xs[i]!)}, which does not have the axes '${term}'.`,
    );
  });
  const [inputs, widest, letters] = [
    terms.map((term, i) => labelsOf(term, unnamed[i]!)),
    Math.max(...unnamed),
    lettersOf(left!),
  ];
  const single = letters.filter((letter) => left!.indexOf(letter) === left!.lastIndexOf(letter)).sort();
  const output = labelsOf(right ?? `...${single.join('')}`, widest);
  if (widest > 0 && right?.includes('...') === false) throw refuse("needs '...' in its output too");
  const lengths = lengthsOf(inputs, xs);
  const stray = output.find((label, axis) => !lengths.has(label) || output.indexOf(label) < axis);
  if (stray) throw refuse(`has '${stray}' in its output ${lengths.has(stray) ? 'twice' : 'and in no input'}`);
  return { inputs, output, lengths };
}
