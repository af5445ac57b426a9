// What the command line and the checks read from a Function's declaration.

/** As much of JSON Schema as is needed to show a config key, read it and vary it. */
export interface Schema {
  readonly type?: string | readonly string[];
  readonly anyOf?: readonly Schema[];
  readonly enum?: readonly unknown[];
  readonly default?: unknown;
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
}

/** The keys of a Function's config, each with its schema. */
export const propertiesOf = ({ config }: { readonly config: object }) => (config as Schema).properties ?? {};

/** An argument's name without the marks of an optional or a variadic one. */
export const bareName = (name: string): string => name.replace(/^\.\.\.|\?$/g, '');

/** The name of the argument at a position, where `...ys` stands for ys0, ys1 and so on. */
export function argumentName(declared: readonly string[], index: number): string {
  const last = Math.min(index, declared.length - 1);
  const name = declared[last]!;
  return name.startsWith('...') ? `${bareName(name)}${index - last}` : bareName(name);
}
