// What `opyard/chunked` exports.
export { ChunkedArray, type SaveOptions } from './chunked-array.js';
export type { Progress } from './progress.js';
export { formatBytes, parseBytes } from './sizes.js';
export type { Slice } from './splits/slice.js';
export { chunked } from './session.js';
export type { Chunked, ChunkedInput, ChunkedOptions, ComputeOptions, PlannedStage } from './session.js';

export { startWorker, type QueueWorker, type WorkerOptions } from './queue/worker.js';

// For a runner of one's own.
export { runTask, type TaskOptions } from './tasks/run-task.js';
export type { Runner } from './tasks/runner.js';
export { TASK_FORMAT, locationsOf, parseTask, type Task } from './tasks/task.js';
