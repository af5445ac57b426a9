// The `opyard` command. It is handed the function that makes its runtimes.
export { createProgram } from './program.js';
export { guardStdout } from './stdout.js';
