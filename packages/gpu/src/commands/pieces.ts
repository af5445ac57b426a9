// Cuts a dispatch between its workgroups. Each keeps its number and so its share, which is why no bit depends on the cuts.
import type { Budget } from './budget.js';

/** Workgroups that the runtime may run in several dispatches. Their shader numbers them with `group_number(id)`. */
export interface Workgroups {
  /** Numbers past the last may run too, and must do nothing. */
  readonly count: number;
  /** About how many simple operations all their threads do together, with 4 for each byte that they move. */
  readonly work: number;
}

/** One dispatch of some {@link Workgroups}. */
export interface Piece {
  readonly grid: readonly [number, number, number];
  readonly work: number;
  /** The values of {@link NUMBERING}'s uniforms. */
  readonly numbering: readonly number[];
}

/** What a shader that can be cut declares. Its uniforms come before the shader's own. */
export const NUMBERING = {
  uniforms: ['opyard_first: u32', 'opyard_width: u32'],
  wgsl: 'fn group_number(id: vec3u) -> u32 { return uniforms.opyard_first + id.y * uniforms.opyard_width + id.x; }',
};

/** Every adapter allows this many workgroups along each dimension. */
const GRID_WIDTH = 65535;

/** Pieces of about equal size, as few as keep each within the budget, and to at `most` so many workgroups. */
export function piecesOf({ count, work }: Workgroups, budget: Budget, most = Infinity): Piece[] {
  const affordable = Math.max(1, Math.floor(budget.work / (work / count)) || 1);
  const cuts = Math.max(
    1,
    Math.ceil(count / most),
    Math.min(Math.ceil(count / affordable), Math.floor(count / budget.fewest)),
  );
  const even = Math.ceil(count / cuts);
  // Only the last grid may have a surplus: that of another would repeat the next one's workgroups.
  const share = cuts > 1 && even > GRID_WIDTH ? even - (even % GRID_WIDTH) : even;
  const pieces: Piece[] = [];
  for (let first = 0; first < count; first += share) {
    const own = Math.min(share, count - first);
    const height = Math.ceil(own / GRID_WIDTH);
    const width = Math.ceil(own / height);
    pieces.push({ grid: [width, height, 1], work: Math.ceil((work * own) / count), numbering: [first, width] });
  }
  return pieces;
}
