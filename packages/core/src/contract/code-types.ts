// The types that a real function gets where it is the code of a primitive.
import type { Code, Scalar } from '@opyard/compiler';
import type { Index, InputTensor, Library, Tile } from './library-types.js';

// oxlint-disable-next-line typescript/no-explicit-any -- for what a call's types do not tell
export type Untyped = any;

/** `this` in kernel code: the library, and the names of `constants`, `sizes` and a signature. */
export type CodeContext<Names = unknown> = Omit<Library, string extends keyof Names ? never : keyof Names> & {
  readonly [Name in keyof Names]-?: Exclude<Names[Name], undefined> extends boolean ? boolean : number;
};

/** A function whose author has typed its parameters, as bigints perhaps, is taken as it is. */
type CodeOf<Names, Args extends unknown[], Result = unknown> =
  Exclude<Code, CallableFunction> | ((this: CodeContext<Names>, ...args: Args) => Result) | CallableFunction;

type Trimmed<Text> = Text extends `${infer Before} ${infer After}` ? Trimmed<`${Before}${After}`> : Text;

/** What stands in each pair of a signature's brackets. */
type Split<Text> = Text extends `${string}(${infer Axes})${infer Rest}` ? [Axes, ...Split<Rest>] : [];
type AxisNames<Axes> = Axes extends `${infer First},${infer Rest}`
  ? AxisNames<First> | AxisNames<Rest>
  : Exclude<Axes, '' | `${number}`>;
type LengthsIn<Signature> = string extends Signature
  ? Record<string, Untyped>
  : Record<AxisNames<Split<Trimmed<Signature>>[number]> & string, number>;

type Rows<Parts> = { [K in keyof Parts]: Parts[K] extends '' ? number : Tile };
type RowsOf<Signature> = Trimmed<Signature> extends `${infer Inputs}->${string}` ? Rows<Split<Inputs>> : Untyped[];

type Wholes<Inputs> = {
  -readonly [K in keyof Inputs]-?: 0 extends 1 & Inputs[K] ? Untyped : Inputs[K] extends Scalar ? number : InputTensor;
};
type ListOf<Inputs> = '~list' extends keyof Inputs ? NonNullable<Inputs['~list']> : Inputs;

/** Each input as a whole, and then an index. */
type WholesOf<Inputs, List = ListOf<Inputs>> = List extends readonly unknown[]
  ? number extends List['length']
    ? Untyped[]
    : [...Wholes<List>, Index]
  : Untyped[];

type Fold = 'Reduce' | 'Scan';

/** The keys that may hold code. */
export type CodeKey = 'load' | 'code' | 'store';

/** The name of a primitive. */
export type Primitive = Fold | 'Map' | 'Generate' | 'Vectorize' | 'Tiles' | 'Accumulate';

type ArgsOf<Name, Inputs, Signature, Loaded> = Name extends Fold
  ? [Loaded, Loaded]
  : Name extends 'Vectorize'
    ? RowsOf<Signature>
    : Name extends 'Generate' | 'Tiles'
      ? WholesOf<Inputs>
      : Elements;
/** An element may meet a number or a bigint, and no other type of TypeScript's allows both. */
type Elements = Untyped[];
type NamesOf<Name, Given, Signature> = Name extends 'Vectorize' ? Given & LengthsIn<Signature> : Given;

/** The keys of a primitive's config that name values for its code. */
export type NamingKeys<Name, Constants, Sizes, Signature> = { constants?: Constants } & (Name extends
  Fold | 'Map' | 'Generate'
  ? unknown
  : { sizes?: Sizes } & (Name extends 'Vectorize' ? { signature: Signature } : unknown));

/**
 * The keys that hold code, and none for a Function that is no primitive. They are picked from one record: from within a
 * conditional type, TypeScript would carry neither the signature's text nor what `load` gives to the other keys.
 */
export type CodeKeys<Name, Inputs, Given, Signature, Loaded> = Pick<
  {
    signature: Signature;
    load?: CodeOf<Given, Elements, Loaded> | undefined;
    code: CodeOf<NamesOf<Name, Given, Signature>, ArgsOf<Name, Inputs, Signature, Loaded>>;
    store?: CodeOf<Given, [Loaded]> | undefined;
  },
  [Name] extends [Fold]
    ? CodeKey
    : [Name] extends ['Vectorize']
      ? 'code' | 'signature'
      : [Name] extends [Primitive]
        ? 'code'
        : never
>;

/** Another Function's config. {@link CodeKeys} offers its code a signature too, and of two TypeScript would use neither. */
export type WithoutSignatures<Config> = [keyof Config & CodeKey] extends [never]
  ? Config
  : {
      [Key in keyof Config]: [Key, Code] extends [CodeKey, Config[Key]]
        ? Exclude<Config[Key], CallableFunction> | CallableFunction
        : Config[Key];
    };
