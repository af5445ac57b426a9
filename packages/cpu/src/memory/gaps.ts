interface Gap {
  readonly start: number;
  readonly length: number;
  /** Its place in its bin. */
  slot: number;
}

/** Four bins to each power of two. */
const binOf = (length: number) =>
  length < 4 ? length : 4 * (29 - Math.clz32(length)) + (length >> (29 - Math.clz32(length)));
/** How many gaps of about the right length are tried before a longer one is cut. */
const TRIES = 16;

/** The free ranges between allocations, by length and by both ends, so that no operation depends on their number. */
export class Gaps {
  readonly #bins = Array.from({ length: binOf(2 ** 26) + 1 }, (): Gap[] => []);
  readonly #byStart = new Map<number, Gap>();
  readonly #byEnd = new Map<number, Gap>();

  /** Takes `length` from a gap that fits it closely, and gives its start. With `thorough`, no gap is overlooked. */
  take(length: number, thorough = false): number | undefined {
    for (let bin = binOf(length); bin < this.#bins.length && this.#byStart.size > 0; bin++) {
      const gaps = this.#bins[bin]!;
      for (let i = gaps.length - 1; i >= (thorough ? 0 : Math.max(0, gaps.length - TRIES)); i--) {
        const gap = gaps[i]!;
        if (gap.length < length) continue;
        this.#remove(gap);
        if (gap.length > length) this.add(gap.start + length, gap.start + gap.length);
        return gap.start;
      }
    }
    return undefined;
  }

  /** Takes away the gaps that touch a range, and gives the range with them. */
  joined(start: number, end: number): [number, number] {
    const [before, after] = [this.#byEnd.get(start), this.#byStart.get(end)];
    if (before) this.#remove(before);
    if (after) this.#remove(after);
    return [before?.start ?? start, end + (after?.length ?? 0)];
  }

  /** Adds a gap that touches no other. */
  add(start: number, end: number): void {
    const gaps = this.#bins[binOf(end - start)]!;
    const gap = { start, length: end - start, slot: gaps.length };
    gaps.push(gap);
    this.#byStart.set(start, gap);
    this.#byEnd.set(end, gap);
  }

  #remove(gap: Gap): void {
    const gaps = this.#bins[binOf(gap.length)]!;
    const last = gaps.pop()!;
    if (last !== gap) gaps[(last.slot = gap.slot)] = last;
    this.#byStart.delete(gap.start);
    this.#byEnd.delete(gap.start + gap.length);
  }
}
