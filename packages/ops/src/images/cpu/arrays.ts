import { BufferArg, type Tensor } from '@opyard/core';

/** A contiguous tensor's own memory, for the steps that are too short or too serial to be worth wasm. */
export const arrayOf = <Values = Int32Array>(tensor: Tensor) => new BufferArg(tensor).array('cpu') as Values;
