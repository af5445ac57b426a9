import test from 'ava';
import { createRuntime } from 'opyard';
import { agree } from '../support/agree.js';
import { defaultDevice, watchedRuntime } from '../support/gpu-devices.js';
import { TOUR, visit } from '../support/shader-tour.js';
import { declarePaths, declareTrials } from './trials.js';

const device = await defaultDevice();
const rt = await createRuntime({ devices: ['cpu', 'gpu'], gpu: { device } });

test('the device has no more than the least limits, and no subgroups on gpu', (t) => {
  const limits = { maxBufferSize: 2 ** 28, maxComputeInvocationsPerWorkgroup: 256 };
  t.like(rt.device('gpu').info.limits, limits);
  t.false(device.features.has('subgroups'));
});

declareTrials(test.serial, rt, 16);
declarePaths(test.serial, rt);

const [whole, cut] = [await watchedRuntime(device, Infinity), await watchedRuntime(device, 1)];

for (const title of Object.keys(TOUR)) {
  test.serial(`${title} has the same bits one workgroup at a time on gpu`, async (t) => {
    let expected, found;
    const usual = await whole.watch(async () => void (expected = await visit(whole.rt, title, 'gpu')));
    const pieces = await cut.watch(async () => void (found = await visit(cut.rt, title, 'gpu')));
    t.true(usual.flat().some((workgroups) => workgroups > 1));
    t.deepEqual(new Set(pieces.map(String)), new Set(['1']));
    found.forEach((values, i) => agree(t, values, expected[i], `output ${i}`));
  });
}
