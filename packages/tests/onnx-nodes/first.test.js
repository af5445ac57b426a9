import test from 'ava';
import { PASSING, declareHalf } from './cases.js';

declareHalf(0);

test('at least 1,350 cases must pass', (t) => t.true(PASSING.length >= 1350, `${PASSING.length} do`));
