import test from 'ava';
import { recorded, surface } from '../../../scripts/surface.js';

test('every export, method, argument, config key and flag that was released is still there', async (t) => {
  const present = await surface();
  t.true(recorded().length > 0);
  t.deepEqual(
    recorded().filter((line) => !present.has(line)),
    [],
  );
});
