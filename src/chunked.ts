export { ChunkedArray, chunked, startWorker } from '@opyard/chunked';
export type { Chunked, ChunkedInput, ChunkedOptions, ComputeOptions, PlannedStage } from '@opyard/chunked';
export type { Progress, QueueWorker, SaveOptions, Slice, WorkerOptions } from '@opyard/chunked';
