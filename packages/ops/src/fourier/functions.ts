export { Fft } from './fft.js';
export { FftShift } from './shift.js';
