// What `opyard/device` exports: storage formats, the IR and loop nests, for those who add a device type.
export type { Device, DeviceInfo } from './device.js';
export { Verdict } from './dispatch/verdict.js';

export { bytesOfArray, decodeArray, dtypeOfArray, encodeArray } from './dtype/host-arrays.js';
export { typeOfScalar } from './dtype/promotion.js';
export { castScalar, fitScalar, isScalar } from './dtype/scalars.js';
export { dtypeWith, storageArrayOf } from './dtype/table.js';
export { Layout, rowMajorStrides } from './tensor/layout.js';
export { broadcast } from './tensor/views.js';

export { costOf, machineOfCell, operandsOf, statementsOf } from './language/ir.js';
export type { Block, Cell, Machine, Opcode, Register, Routine, Statement, Term } from './language/ir.js';
export { compileElementwise, compileFold } from './language/program.js';
export type { ElementwiseProgram, FedRoutine, Feed, FoldProgram, InputType, Program } from './language/program.js';
export { cellOf } from './language/representation.js';
export type { CallValues } from './language/values.js';

export { POSITION } from './loops/loop.js';
export type { FoldLoop, Lookup, Loop, LoopBackend, LoopRunner, MapLoop, Nest, Operand } from './loops/loop.js';
export { distance, extentOf, operandsWith, partOf, simplify, withAxes, withInnermost, withRank } from './loops/nest.js';
export { writeParameter } from './loops/parameters.js';
