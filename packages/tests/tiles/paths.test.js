// The compiler's rarer paths. Each call is recorded, on inputs of zeros, and is judged by a replay on its real ones.
import test from 'ava';
import { sizeOf } from 'opyard';
import { DEVICES, rt } from '../support/runtime.js';
import { PATHS, faultOf, tensorsOf } from './paths.js';

for (const [title, make] of Object.entries(PATHS)) {
  let call;
  for (const device of DEVICES) {
    test.serial(`${title} on ${device}`, (t) =>
      rt.scope(async (scope) => {
        const { name, config, phases, turns } = (call ??= make());
        const inputs = tensorsOf(scope, call, device);
        const blanks = inputs.map(({ shape, dtype }) => scope.zeros(shape, { dtype, device }));
        const step = rt.record(() => rt.call(name, blanks, config));
        t.teardown(() => step.dispose());
        for (const [i, blank] of blanks.entries()) blank.write(await inputs[i].read());
        step.replay();
        t.is(await faultOf(call, step.result), undefined);
        const node = step.nodes.find((each) => each.function === name);
        if (phases) t.is(node.schedule.loops.length, phases);
        if (turns && device === 'gpu') t.true(sizeOf(node.schedule.loops[0].shape) < inputs[0].shape[0]);
      }),
    );
  }
}
