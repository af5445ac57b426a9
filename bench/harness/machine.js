import { availableParallelism, cpus } from 'node:os';
import { createRuntime } from 'opyard';

/** The hardware and engine that a run is made on. The adapter is opened only when the GPU may be timed. */
export async function describeMachine(devices) {
  const rt = await createRuntime({ devices });
  const gpu = rt.devices.find(({ type }) => type === 'gpu');
  await rt.dispose();
  return {
    cpu: cpus()[0].model.trim(),
    cores: availableParallelism(),
    gpu: gpu?.name,
    software: gpu?.software,
    node: process.versions.node,
    date: new Date().toISOString(),
  };
}
