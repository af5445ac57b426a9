// Decides whether a tile is computed once and kept, or wherever its elements are wanted.
import type { Local } from '../tree/tree.js';
import { PRODUCT_COST } from './dot.js';
import { held } from './held.js';
import { bytesFor } from './memory.js';
import { isUnrolled } from './spread.js';
import type { Uses } from './survey.js';
import type { Team } from './team.js';
import { spreadFor, type Tile } from './tile.js';

/** Up to this many operations, computing an element again is no dearer than storing and loading it. */
const CHEAP = 12;
/** What a CPU core keeps in its second-level cache. */
const CACHED_BYTES = 2 ** 19;
const SMALL_BYTES = 2 ** 12;
/** The most that is stored only to save time. */
const WORTHWHILE_BYTES = 2 ** 24;

/** The tile to use from its definition on: itself, or a copy. */
export function settled(team: Team, local: Local, tile: Tile, uses: Uses | undefined): Tile {
  const { lessons, traits } = team;
  if (lessons.held.has(local)) return held(team, local, tile);
  if (!uses || (uses.count < 2 && !uses.repeatedly)) return tile;
  const bytes = bytesFor(tile.dtype, tile.shape);
  // A product has two operands, and needs room for the slices of others.
  const isNear = bytes <= (traits.lanes ? CACHED_BYTES : 0.36 * traits.sharedBytes);
  const isReady = tile.memory?.of === 'team' || (tile.memory && traits.lanes);
  // On a GPU it is faster to read a large operand again than to let it take the room of other teams.
  const stays = traits.lanes || tile.cost > CHEAP ? isNear : bytes <= SMALL_BYTES;
  if (uses.inProduct && (uses.inLoop || uses.count > 1) && stays && team.size > 1 && !isReady) {
    lessons.shared.add(local);
    return held(team, local, tile);
  }
  // Lanes test an input's edges at each load, and a small copy stays in the nearest cache.
  if (traits.lanes && uses.inLoop && !tile.memory && tile.cost > 0 && bytes <= SMALL_BYTES)
    return held(team, local, tile);
  if (tile.cost <= CHEAP) return tile;
  const pays = isNear || (uses.repeatedly && bytes <= WORTHWHILE_BYTES) || tile.cost >= PRODUCT_COST;
  return isUnrolled(spreadFor(team, tile)) || (pays && (isNear || !team.isSplit)) ? held(team, local, tile) : tile;
}
