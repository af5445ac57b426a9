import { testHalf } from './deno.js';

testHalf(1);
