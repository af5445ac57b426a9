export * from '../packages/ops/src/handles.js';
