import { OpyardError, messageOf, propertiesOf, suggestion } from '@opyard/core';
import type { Description, Scalar, Schema } from '@opyard/core';

/** The parser of a flag that may be repeated. */
export const collect = (value: string, earlier?: string[]) => [...(earlier ?? []), value];

/** The JSON types that a schema allows. */
export const typesOf = (schema: Schema): string[] => schema.anyOf?.flatMap(typesOf) ?? [schema.type ?? []].flat();

/** The flag of a config key: `--keep-dims` for `keepDims`. */
export const flagOf = (key: string) => `--${key.replace(/(?<=[a-z\d])[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** The scalar that a word spells, if any. An integer past 2^53 is a bigint, so it stays exact. */
export function scalarOf(word: string): Scalar | undefined {
  if (word === 'true' || word === 'false') return word === 'true';
  if (/^[-+]?\d+$/.test(word) && !Number.isSafeInteger(Number(word))) return BigInt(word);
  if (/^([-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan)$/i.test(word)) return Number(word);
  if (/^[-+]?inf(inity)?$/i.test(word)) return word.startsWith('-') ? -Infinity : Infinity;
  return undefined;
}

/** JSON from the command line. `what` names it in the error. */
export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new OpyardError('BAD_ARGUMENT', `${what} is not JSON: ${messageOf(error)}`);
  }
}

function valueOf(word: string, flag: string, schema: Schema): unknown {
  const types = typesOf(schema);
  if (/^\s*(\[|\{\s*["}])/.test(word) && types.some((type) => type !== 'string')) return parseJson(word, flag);
  if (types.includes('string') && !types.includes('number') && !types.includes('integer')) return word;
  const isList = types.includes('array') && (word.includes(',') || types.every((type) => type === 'array'));
  if (!isList) return word === 'null' ? null : (scalarOf(word) ?? word);
  return word ? word.split(',').map((item) => scalarOf(item.trim()) ?? item) : [];
}

/** The error for a flag that is neither the Function's nor one of `ownFlags`. */
export function unknownFlag(description: Description, flag: string, ownFlags: readonly string[]): OpyardError {
  const flags = Object.keys(propertiesOf(description)).map(flagOf);
  const hint = suggestion(flag, [...flags, ...ownFlags]) || ` Its flags are: ${flags.join(', ') || 'none'}.`;
  return new OpyardError('BAD_CONFIG', `${description.name} has no flag ${flag}.${hint}`);
}

/**
 * Sorts the words after a Function's name into its inputs and the config that its flags give. A flag that the Function
 * lacks goes to `other`, which takes any value from the front of `rest`.
 */
export function parseWords(
  description: Description,
  words: readonly string[],
  other: (flag: string, attached: string | undefined, rest: string[]) => void,
) {
  const properties = propertiesOf(description);
  const keyOf = (flag: string) => Object.keys(properties).find((key) => flag === flagOf(key) || flag === `--${key}`);
  const inputs: string[] = [];
  const config: Record<string, unknown> = {};
  for (const rest = [...words]; rest.length > 0;) {
    const word = rest.shift()!;
    const [, flag, attached] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag === undefined) {
      inputs.push(word);
      continue;
    }
    const [key, negated] = [keyOf(flag), keyOf(flag.replace('--no-', '--'))];
    if (key === undefined && negated === undefined) {
      other(flag, attached, rest);
    } else if (key === undefined) {
      config[negated!] = false;
    } else if (attached === undefined && typesOf(properties[key]!).join() === 'boolean') {
      config[key] = typeof scalarOf(rest[0] ?? '') === 'boolean' ? scalarOf(rest.shift()!) : true;
    } else {
      const value = attached ?? rest.shift();
      if (value === undefined) throw new OpyardError('BAD_CONFIG', `${flag} needs a value.`);
      config[key] = valueOf(value, flag, properties[key]!);
    }
  }
  return { inputs, config };
}
