import { OpyardError, propertiesOf, type Description } from '@opyard/core';
import { isZarr, type LoadOptions } from '@opyard/io';
import { Option } from 'commander';
import { flagOf, parseJson, parseWords, unknownFlag } from './flags.js';

/** Names, and positions from 0. JSON can give a name that is a number, or that holds a comma. */
function columnsOf(word: string): unknown {
  if (/^\s*\[/.test(word)) return parseJson(word, '--columns');
  return word.split(',').map((item) => (/^\s*\d+\s*$/.test(item) ? Number(item) : item.trim()));
}

function separatorOf(word: string): string {
  const separator = { tab: '\t', '\\t': '\t', space: ' ' }[word] ?? word;
  if (separator.length !== 1) throw new OpyardError('BAD_ARGUMENT', "--separator is one character, 'tab' or 'space'.");
  return separator;
}

function missingOf(word: string): string {
  if (/^(nan|error)$/i.test(word)) return word.toLowerCase();
  throw new OpyardError('BAD_ARGUMENT', "--missing is 'nan' or 'error'.");
}

/** The flags of loading that no Function can take for its own config. */
export const fixedLoadFlags = () => [
  new Option('--decimal <mark>', 'the decimal mark of tables').choices(['.', ',']),
  new Option('--skip-rows <count>', 'lines to pass over at the top of tables').argParser(Number),
];

/** The other flags of loading. In `call`, a Function with a config key of the same name keeps that flag. */
export const yieldingLoadFlags = () => [
  new Option('--separator <mark>', "what stands between a table's cells: a character, tab or space").argParser(
    separatorOf,
  ),
  new Option('--skip-footer <count>', 'lines to pass over at the end of tables').argParser(Number),
  new Option('--columns <list>', "a table's columns to load: names, or positions from 0").argParser(columnsOf),
  new Option('--missing <value>', 'what empty cells and NA give: nan, or error').argParser(missingOf),
  new Option('--axes', "give an OME-TIFF's own axes, not a stack of its pages"),
  new Option('--partial', 'load what can be read of a file that says it holds more'),
  new Option('--level <number>', "the level of an OME-Zarr image's pyramid; 0 is the largest").argParser(Number),
];

/** The options of `load` among a command's. */
export function loadOptionsOf(options: LoadOptions): LoadOptions {
  const { device, decimal, skipRows, skipFooter, separator, columns, missing, axes, partial, level } = options;
  return { device, decimal, skipRows, skipFooter, separator, columns, missing, axes, partial, level };
}

const TABLE = /\.(csv|tsv|txt)$/i;
/** The inputs that each flag is for. With none of them, it is more likely a slip for one of the Function's. */
const TARGETS = {
  separator: TABLE,
  skipFooter: TABLE,
  columns: TABLE,
  missing: TABLE,
  axes: /\.(tiff?|stk)$/i,
  partial: /\.[a-z]/i,
  level: { test: isZarr },
};

/** Sorts the words after a Function's name into its inputs, its config, the options of loading, and those of a job. */
export function parseCall(
  description: Description,
  words: readonly string[],
  ownFlags: readonly string[],
  jobFlags: readonly Option[],
) {
  const options = [...yieldingLoadFlags(), ...jobFlags];
  const [loading, job]: [Record<string, unknown>, Record<string, unknown>] = [{}, {}];
  const parsed = parseWords(description, words, (flag, attached, rest) => {
    const option = options.find(({ long }) => long === flag.replace(/^--(load|zarr)-/, '--'));
    if (!option) throw unknownFlag(description, flag, [...ownFlags, ...options.map(({ long }) => long!)]);
    const value = attached ?? (option.required ? rest.shift() : undefined);
    if (flag === '--axes' && 'axis' in propertiesOf(description) && /^-?\d+(,|$)/.test(value ?? rest[0] ?? '')) {
      throw unknownFlag(description, flag, []);
    }
    if (option.required === (value === undefined)) {
      throw new OpyardError('BAD_ARGUMENT', `${flag} ${option.required ? 'needs a' : 'takes no'} value.`);
    }
    const kept = jobFlags.includes(option) ? job : loading;
    kept[option.attributeName()] = value === undefined || (option.parseArg?.(value, undefined) ?? value);
  });
  const idle = Object.entries(TARGETS).find(
    ([key, file]) => key in loading && !parsed.inputs.some((word) => file.test(word)),
  );
  if (idle) throw unknownFlag(description, flagOf(idle[0]), []);
  return { ...parsed, loading: loading as LoadOptions, job };
}

/** Flags for a command's help, which commander does not know of. */
export const helpOf = (title: string, options: readonly Option[]): string =>
  [title, ...options.map(({ flags, description }) => `  ${flags.padEnd(21)}  ${description}`)].join('\n');

/** The help on the flags of loading. */
export const yieldingHelp = (): string =>
  helpOf('For input files. Where the Function has such a flag, write --load-axes and so on:', yieldingLoadFlags());
