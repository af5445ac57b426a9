// What a model needs of the runtime: calls with one result, temporaries that are freed, and recording.

/** `call` gives a Function's first output. `tidy` frees what was called for during a function, but for its result. */
export function layerOf(rt) {
  const made = [];
  let depth = 0;
  const call = (...args) => call.all(...args)[0];
  call.all = (...args) => {
    const outputs = rt.call(...args);
    made.push(...outputs);
    return outputs;
  };
  function tidy(work) {
    depth++;
    const first = made.length;
    const result = work();
    for (const tensor of made.splice(first)) if (tensor !== result) tensor.dispose();
    if (--depth > 0) made.push(result);
    return result;
  }
  return { call, tidy };
}

/** Records a step, with its calls fused or as they are. */
export const record = (rt, step, fuse) => rt.record(step, { fuse });
