// What Node reads before a first call.
import test from 'ava';
import { resultOf } from './process.js';

async function loadsShaderCode(devices) {
  const { Session } = await import('node:inspector/promises');
  const { createRuntime } = await import('opyard');
  await (await createRuntime({ devices })).dispose();
  const [session, scripts] = [new Session(), []];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => params.url.includes('/dist/node/') && scripts.push(params));
  await session.post('Debugger.enable');
  const sources = await Promise.all(
    scripts.map(({ scriptId }) => session.post('Debugger.getScriptSource', { scriptId })),
  );
  return sources.some(({ scriptSource }) => scriptSource.includes('createShaderModule'));
}

for (const device of ['cpu', 'gpu']) {
  test(`the GPU's compiler is loaded only with an adapter, on ${device}`, async (t) => {
    t.is(await resultOf(loadsShaderCode, [[device]]), device === 'gpu');
  });
}
