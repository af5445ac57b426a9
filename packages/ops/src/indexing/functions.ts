export { NonZero, Unique } from './counted.js';
export { Scatter } from './scatter.js';
export { Take } from './take.js';
export { TakeAlongAxis } from './take-along-axis.js';
