import { testCases } from './cases.js';

testCases('blocks');
