// What `opyard/device` exports: storage formats, the IR and loop nests, for those who add a device type.
export type { Device } from './contract/device.js';
export type { DeviceInfo } from './memory/device-memory.js';
export { PendingFailure, PendingFailure as Verdict } from './memory/pending-failure.js';

export { bytesOfArray, decodeArray, dtypeOfArray, encodeArray } from '@opyard/compiler';
export { typeOfScalar } from '@opyard/compiler';
export { castScalar, fitScalar, isScalar } from '@opyard/compiler';
export { dtypeWith, storageArrayOf } from '@opyard/compiler';
export { Layout, rowMajorStrides } from '@opyard/compiler';
export { broadcast } from '@opyard/compiler';

export { costOf, machineOfCell, operandsOf, statementsOf } from '@opyard/compiler';
export type { Block, Cell, Machine, Opcode, Register, Routine, Statement, Term } from '@opyard/compiler';
export { compileElementwise, compileFold } from '@opyard/compiler';
export type { ElementwiseProgram, FedRoutine, Feed, FoldProgram, InputType, Program } from '@opyard/compiler';
export { cellOf } from '@opyard/compiler';
export type { CallValues } from '@opyard/compiler';

export { POSITION } from '@opyard/compiler';
export type { FoldLoop, Lookup, Loop, LoopBackend, LoopRunner, MapLoop, Nest, Operand } from '@opyard/compiler';
export type { Address, Bank, TeamArray, TeamBackend, TeamLoop, TeamStatement, TeamTraits } from '@opyard/compiler';
export {
  distance,
  extentOf,
  operandsWith,
  partOf,
  simplify,
  withAxes,
  withInnermost,
  withRank,
} from '@opyard/compiler';
export { writeParameter } from '@opyard/compiler';
