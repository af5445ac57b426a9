// A group may say more of its arrays than their own folders do, and other programs believe it.
import { dirname } from 'node:path';
import { isGroup, nodeIn } from './open.js';
import { storeAt } from './stores/index.js';

/** Why the readers of a group would lose the array at a place if it were replaced, if they would. */
export async function objectionOfGroups(location: string): Promise<string | undefined> {
  for (let place = location; ;) {
    const parent = dirname(place);
    if (parent === place || parent === 's3:') return undefined;
    // What lies above an output need not be readable.
    const node = await nodeIn(storeAt(parent)).catch(() => undefined);
    if (!node || !isGroup(node)) return undefined;
    if (node.key === '.zgroup') return `${parent} is a group of version 2, which cannot hold an array of version 3`;
    const listed = (node.json.consolidated_metadata as { metadata?: object } | null | undefined)?.metadata;
    if (listed && location.slice(parent.length + 1).replaceAll('\\', '/') in listed)
      return `${parent} has consolidated metadata, which would go on describing the old array`;
    place = parent;
  }
}
