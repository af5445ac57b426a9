export { ChunkedArray, type SaveOptions } from './chunked-array.js';
export type { Progress } from './progress.js';
export type { ChunkedOptions } from './settings.js';
export { parseBytes } from './sizes.js';
export type { Slice } from './splits/slice.js';
export { chunked } from './session.js';
export type { Chunked, ChunkedInput, ComputeOptions, PlannedStage } from './session.js';

export { startWorker, type QueueWorker, type WorkerOptions } from './queue/worker.js';
