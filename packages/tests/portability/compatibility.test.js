import test from 'ava';
import { createRuntime } from 'opyard';
import { compatibilityDevice } from '../support/gpu-devices.js';
import { declareTrials } from './trials.js';

const rt = await createRuntime({ devices: ['cpu', 'gpu'], gpu: { device: await compatibilityDevice() } });

test('the device has no more than the least limits on gpu', (t) => {
  const limits = { maxBufferSize: 2 ** 28, maxComputeInvocationsPerWorkgroup: 128 };
  t.like(rt.device('gpu').info.limits, limits);
});

declareTrials(test.serial, rt, 16);
