// The IR's operations in WGSL, named `<type>_<opcode>` and `<type>_to_<type>`. Every number is held as its bits.
import { FLOAT32 } from './float32.js';
import { FLOAT64 } from './float64.js';
import { INT32 } from './int32.js';
import { INT64 } from './int64.js';

let definitions: Map<string, string> | undefined;

function library(): Map<string, string> {
  const pattern = /^(?:fn|struct) (\w+)(?:[^\n]*}$|.*?^})/gms;
  return (definitions ??= new Map(
    [INT32, INT64, FLOAT32, FLOAT64].flatMap((module) =>
      Array.from(module.matchAll(pattern), ([text, name]) => [name!, text]),
    ),
  ));
}

/** Whether the library has a function of this name. */
export const inLibrary = (name: string): boolean => library().has(name);

/** Some WGSL, followed by the definitions that it needs from the library. */
export function linked(wgsl: string): string {
  const texts = new Set([wgsl]);
  for (const text of texts) {
    for (const [name] of text.matchAll(/\w+(?=\()/g)) if (inLibrary(name)) texts.add(library().get(name)!);
  }
  return [...texts].join('\n');
}
