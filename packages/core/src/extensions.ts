// The interfaces that others add to. Our own packages add to this module by name: an addition that is made through a
// re-export would hide a user's.

/**
 * The Functions whose names `rt.call` knows at compile time. A plug-in adds its own by declaration merging:
 * `declare module 'opyard' { interface KnownFunctions { Softplus: typeof Softplus } }`.
 */
export interface KnownFunctions {}

/** What `arg.matrix(type)` returns for each device type. A device adds its own by declaration merging. */
export interface MatrixTypes {}

/** What a kernel's context holds beyond the common part, for each device type. Devices add theirs by merging. */
export interface ContextTypes {}

/** What a kernel's `accepts` is told of each device type: its `traits`. Devices add theirs by merging. */
export interface TraitTypes {}
