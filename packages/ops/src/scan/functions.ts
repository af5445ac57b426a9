export { CumMax, CumMin, CumProd, CumSum } from './cumulative.js';
