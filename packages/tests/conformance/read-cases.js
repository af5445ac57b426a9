import { readFileSync } from 'node:fs';

/** The cases of one file that a device takes, by the name of their Function. */
export function casesOf(file, device) {
  const text = readFileSync(new URL(`cases/${file}.jsonl`, import.meta.url), 'utf8');
  const byName = new Map();
  for (const line of text.trim().split('\n')) {
    const each = JSON.parse(line);
    if (each.devices?.includes(device) ?? true) byName.set(each.function, [...(byName.get(each.function) ?? []), each]);
  }
  return byName;
}
