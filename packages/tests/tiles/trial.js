import { BufferArgs } from 'opyard';
import { operation } from '../properties/model.js';
import { indicesOf, modelValues, randomView } from '../properties/views.js';
import { smallValues } from './calls.js';

/** Draws calls until the interpreter is sure of most of one's values. */
function certainCall(makeCall, random, view) {
  for (;;) {
    const call = makeCall(random, view);
    const { values } = call.outputs[0];
    if (2 * values.filter((value) => value !== undefined).length > values.length) return call;
  }
}

/** A zero's sign depends on the order of a sum, so it does not count. */
const same = (a, b) => a === b || Object.is(a, b);

/** Runs a random call into views, some of them added to, and says what is wrong in them or around them. */
export async function problemOf(scope, name, makeCall, random, device) {
  const draw = smallValues(random);
  const view = (shape, dtype) => randomView(scope, random, { shape, dtype, device, draw });
  const { inputs, config, outputs } = certainCall(makeCall, random, view);
  const targets = outputs.map(({ shape, dtype }) => ({
    ...view(shape, dtype),
    mode: random() < 0.2 ? 'add' : 'assign',
  }));
  const layouts = [...inputs, ...targets].map(
    ({ tensor: x, mode }) => `${x.dtype}[${x.shape}] by [${x.strides}]${mode ? ` (${mode})` : ''}`,
  );
  const { code, ...rest } = config;
  const call = `for ${layouts.join(', ')}\n${JSON.stringify(rest)}\n${code}`;
  const argsOf = (views) => views.reduce((all, { tensor, mode }) => all.addArg(tensor, mode), new BufferArgs());
  let found;
  try {
    scope.calc(name, argsOf(inputs), argsOf(targets), config);
    found = await Promise.all(targets.map(async ({ owner, dtype }) => modelValues(await owner.read(), dtype)));
  } catch (error) {
    return `${error.code ?? error.name}: ${error.message}\n${call}`;
  }
  for (const [k, { shape, dtype, values, offsetOf, mode }] of targets.entries()) {
    const [wanted, plus] = [[...values], operation('a + b', dtype)];
    indicesOf(shape).forEach((index, i) => {
      const [at, value] = [offsetOf(index), outputs[k].values[i]];
      wanted[at] = mode === 'add' && value !== undefined ? plus(wanted[at], value) : value;
    });
    const at = wanted.findIndex((value, i) => value !== undefined && !same(value, found[k][i]));
    if (at >= 0) return `cell ${at} of output ${k} is ${found[k][at]}, not ${wanted[at]}, ${call}`;
  }
  return undefined;
}
