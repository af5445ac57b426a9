import { declareHalf } from './cases.js';

declareHalf(1);
