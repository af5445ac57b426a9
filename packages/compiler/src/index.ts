export { BoundedCache } from './bounded-cache.js';
export { bytesOfArray, decodeArray, dtypeOfArray, encodeArray, encodeValues } from './dtype/host-arrays.js';
export { inexactOf, promote, resultType, typeOfScalar, type NumberType, type WeakType } from './dtype/promotion.js';
export { castScalar, fitScalar, isScalar } from './dtype/scalars.js';
export {
  DTYPES,
  bytesOf,
  checkDType,
  dtypeWith,
  dtypesOfKind,
  isDType,
  isHalf,
  isInexact,
  isInteger,
  kindOf,
  partsOf,
  rangeOf,
  realOf,
  storageArrayOf,
  type DType,
  type DTypeKind,
  type Scalar,
  type TypedArray,
} from './dtype/table.js';
export { OpyardError, blame, describeValue, messageOf, suggestion, type ErrorCode } from './errors.js';
export {
  costOf,
  machineOfCell,
  operandsOf,
  resultsOf,
  statementsOf,
  type Address,
  type Block,
  type Cell,
  type Machine,
  type Opcode,
  type Register,
  type Routine,
  type Statement,
  type TeamStatement,
  type Term,
} from './ir/ir.js';
export { compileElementwise, compileFold, elementwiseCode, foldCode, type Compiled } from './compile.js';
export { TileCode, tileCode, type CheckedTiles } from './compile-tiles.js';
export type { TileRequest } from './check/tiles/programs.js';
export type { ValueType } from './check/values.js';
export { MAX_TILE_RANK } from './check/tiles/making.js';
export { varyingRegisters } from './passes/uniformity.js';
export { scheduleBlocks, scheduleRows, type TeamSchedule } from './schedule/team-schedule.js';
export { scheduleTally } from './schedule/tally-schedule.js';
export type { UnitOptions } from './lower/unit.js';
export { BuiltCode } from './syntax/built-code.js';
export * from './derive/gradients.js';
export { chainCode, type Link, type Member, type Piece } from './fuse/chain.js';
export { kindsOf, refusal } from './derive/rules.js';
export { MAX_PRINTED, REPORT_WORDS, reportText, showPrinted, type Report } from './lower/reports.js';
export { printProgram } from './lower/program.js';
export type { ElementwiseProgram, FedRoutine, Feed, FoldProgram, Program } from './lower/program.js';
export type { CallShape } from './ranges/analysis.js';
export { printTree, type ElementwiseTree, type FoldTree, type InputType, type TypedTree } from './tree/program.js';
export { cellOf } from './lower/representation.js';
export { keyOfCode, type Code } from './syntax/source.js';
export type { CallValues } from './tree/known.js';
export { scheduleReduce, scheduleScan } from './schedule/fold-schedule.js';
export {
  POSITION,
  type FoldLoop,
  type Lookup,
  type Loop,
  type LoopBackend,
  type LoopRunner,
  type MapLoop,
  type Nest,
  type Operand,
  type Bank,
  type TeamArray,
  type TeamBackend,
  type TeamLoop,
  type TeamTraits,
} from './schedule/loop.js';
export { scheduleMap, type Schedule } from './schedule/map-schedule.js';
export {
  distance,
  extentOf,
  operandsWith,
  partOf,
  simplify,
  withAxes,
  withInnermost,
  withRank,
} from './schedule/nest.js';
export type { Call } from './schedule/operands.js';
export { writeParameter } from './schedule/parameters.js';
export { Layout, rowMajorStrides } from './shape/layout.js';
export {
  MAX_RANK,
  broadcastShapes,
  checkShape,
  formatSpec,
  normalizeAxes,
  normalizeAxis,
  reducedShape,
  sameShape,
  sizeOf,
  type Shape,
  type SparseFormat,
  type TensorSpec,
} from './shape/shapes.js';
export {
  broadcast,
  permutationOf,
  reinterpreted,
  reshaped,
  resolveShape,
  sliced,
  transposed,
  type AxisSlice,
  type ViewOptions,
} from './shape/views.js';
export { numberOf } from './shape/shapes.js';
export { printSchedule } from './schedule/print.js';
