// The barriers of a team's routine, on the device that sees races.
import test from 'ava';
import { createRuntime } from 'opyard';
import { statementsOf } from 'opyard/device';
import { PATHS, faultOf, tensorsOf } from './paths.js';
import { watchfulDevice } from './watchful-device.js';

const TEAMS = { threads: 64, shuffle: 1, sharedBytes: 2 ** 12 };
const CROSSING = 'threads read what others wrote, turn after turn';

/** What is wrong with a call of {@link PATHS}, for only its first row. */
async function faultOn(plugin, title) {
  const rt = await createRuntime({ devices: ['cpu'], threads: 1, plugins: [plugin] });
  const call = PATHS[title]();
  const outputs = call.outputs.map((values) => values.slice(0, values.length / call.inputs[0].shape[0]));
  try {
    const [x, ...common] = tensorsOf(rt, call, 'watchful');
    return await faultOf({ outputs }, rt.call(call.name, [x.slice(0), ...common], call.config));
  } catch (error) {
    return error.message;
  } finally {
    await rt.dispose();
  }
}

for (const title of [
  CROSSING,
  'the top-k of float64, and a whole order',
  'a tile in scratch memory is read across threads',
  'a product of computed and transposed factors, one of them kept',
]) {
  test.serial(`no threads race: ${title}`, async (t) => t.is(await faultOn(watchfulDevice(TEAMS), title), undefined));
}

test.serial('a barrier that is left out is seen', async (t) => {
  function withoutOne(loop) {
    const routine = structuredClone(loop.routine);
    const { body } = statementsOf(routine.body).find((each) => each.body?.some(({ op }) => op === 'barrier'));
    body.splice(
      body.findLastIndex(({ op }) => op === 'barrier'),
      1,
    );
    return { ...loop, routine };
  }
  t.regex(await faultOn(watchfulDevice(TEAMS, withoutOne), CROSSING), /^element|no barrier between/);
});
