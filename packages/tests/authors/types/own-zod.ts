// Types flow from a schema of another release of zod, or of zod/mini, as they do from opyard's own `z`.
import { createRuntime, defineFunction, definePlugin } from 'opyard';
import * as oldest from 'zod-4.0';
import * as mini from 'zod-4.1/mini';

const rt = await createRuntime();
const declaration = { name: 'Shift', inputs: ['x'], outputs: ['y'] } as const;

const Classic = defineFunction({
  ...declaration,
  config: oldest.object({ by: oldest.number().default(1) }),
  infer: ([x], { by }) => [{ ...x, shape: [by] }],
});
const Mini = defineFunction({
  ...declaration,
  config: mini.object({ by: mini.number() }),
  infer: ([x], { by }) => [{ ...x, shape: [by] }],
});
definePlugin({ name: 'shifts', functions: [Classic, Mini] });

rt.call(Classic, [1], {});
rt.call(Mini, [1], { by: 2 });
// @ts-expect-error A value of the wrong type.
rt.call(Classic, [1], { by: 'two' });
// @ts-expect-error A value of the wrong type.
rt.call(Mini, [1], { by: 'two' });
