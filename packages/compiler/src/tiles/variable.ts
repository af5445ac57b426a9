import type { Register, Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import type { Local } from '../tree/tree.js';
import { inRegisters, ownPatch, storeAll, type Form } from './held.js';
import { indexAt, keyOf, type Patch } from './indices.js';
import { allocated, type Stored } from './memory.js';
import { isUnrolled, storerOf, usualSpread, type Spread } from './spread.js';
import type { Team } from './team.js';
import { assignAll, copiesOf, remembered, repeated, variablesOf, zeroOf, type Tile } from './tile.js';

/** A variable that holds a tile: in registers, or in memory if it is large or single elements of it are wanted. */
export class TileVariable {
  readonly #spread: Spread;
  readonly #registers: Register[][] | undefined;
  readonly #memory: Stored | undefined;
  /** Counts its changes. Its value is read late and in place, which is right only while this stays the same. */
  #version = 0;
  /** During an assignment in a loop: what is assigned, and the patch that is about to be overwritten. */
  #writing: { readonly from: Local; readonly key: string } | undefined;

  constructor(
    private readonly team: Team,
    private readonly form: Form,
    isSet: boolean,
  ) {
    const { local, dtype, shape } = form;
    this.#spread = team.lessons.layouts.get(local) ?? usualSpread(team, shape);
    if (isSet || team.lessons.shared.has(local) || !isUnrolled(this.#spread))
      this.#memory = allocated(team, dtype, shape);
    else this.#registers = variablesOf(team, repeated(ownPatch(team, shape, this.#spread), zeroOf(dtype)));
  }

  /** Notes that it may change between here and any later read. */
  invalidate(): void {
    this.#version++;
  }

  /** Its present value, which the typed tree calls `local`. */
  get(local: Local): Tile {
    const [{ team, form }, memory, version] = [this, this.#memory, this.#version];
    if (!memory) {
      const tile = inRegisters(team, form, this.#spread, copiesOf(team, this.#registers!));
      return team.lessons.layouts.has(form.local) ? tile : { ...tile, spread: undefined };
    }
    const get = (patch: Patch) => {
      // The thread's own elements are read where this value is defined.
      if (patch.every((indices) => indices.every(({ slot }) => slot))) return memory.get(patch);
      if (version !== this.#version) team.lessons.need('held', local);
      else if (this.#writing && this.#writing.key !== keyOf(patch)) team.lessons.need('held', this.#writing.from);
      return memory.get(patch);
    };
    return remembered(team, { ...memory, get });
  }

  /** Assigns a tile, which the typed tree calls `from`. */
  assign(tile: Tile, from: Local): void {
    const { team, form } = this;
    const { layouts } = team.lessons;
    if (tile.spread && isUnrolled(tile.spread) && team.size > 1 && !layouts.has(form.local))
      layouts.set(form.local, tile.spread);
    if (this.#registers) return assignAll(team, this.#registers, tile.get(ownPatch(team, form.shape, this.#spread)));
    storeAll(team, [[this.#memory!, tile]], (patch) => (this.#writing = { from, key: keyOf(patch) }));
    this.#writing = undefined;
    this.#version++;
  }

  /** Changes one element, if the condition holds. */
  set(positions: readonly Term[], value: Parts, condition: Term): void {
    const { team } = this;
    team.barrier();
    this.#memory!.put(
      positions.map((position) => [indexAt(position)]),
      [value],
      team.b.op('and', condition, storerOf(team, [])),
    );
    team.barrier();
    this.#version++;
  }
}
