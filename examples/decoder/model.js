// A decoder of GPT-2's design, with one call for each operation.

/**
 * `weight(shape, spread, mean)` gives each weight in turn. The keys and values of up to `context` tokens are kept in a
 * cache, and where a token goes in it is a tensor: so one recording serves every position.
 */
export function decoder(rt, device, weight, { layers, width, heads, vocabulary, context }) {
  const call = (...args) => rt.call(...args)[0];
  const norm = () => [weight([width], 0.05, 1), weight([width], 0.02)];
  const dense = (inputs, outputs) => [weight([inputs, outputs], 0.02), weight([outputs], 0.02)];
  const [words, places] = [weight([vocabulary, width], 0.02), weight([context, width], 0.02)];
  const blocks = Array.from({ length: layers }, () => ({
    firstNorm: norm(),
    qkv: dense(width, 3 * width),
    mix: dense(width, width),
    secondNorm: norm(),
    up: dense(width, 4 * width),
    down: dense(4 * width, width),
    cache: rt.zeros([2, heads, context, width / heads], { device }),
  }));
  const lastNorm = norm();
  const cacheAxis = rt.tensor([0, 0, 1, 0], { dtype: 'int32', device });

  const linear = (x, [w, b]) => call('Add', [call('MatMul', [x, w]), b]);

  function attend(x, { qkv, mix, cache }, corner, length) {
    const [n] = x.shape;
    const split = linear(x, qkv).reshape([n, 3, heads, -1]).transpose([1, 2, 0, 3]);
    rt.calc('Paste', [cache, split.slice([1, 3]), corner], [cache]);
    const y = call('Attention', [split.slice(0), cache.slice(0), cache.slice(1), null, length], { causal: true });
    return linear((n > 1 ? call('Transpose', [y], { axes: [1, 0, 2] }) : y).reshape([n, width]), mix);
  }

  function block(x, weights, corner, length) {
    const mixed = call('Add', [x, attend(call('LayerNorm', [x, ...weights.firstNorm]), weights, corner, length)]);
    const hidden = linear(call('LayerNorm', [mixed, ...weights.secondNorm]), weights.up);
    return call('Add', [mixed, linear(call('Gelu', [hidden], { approximate: 'tanh' }), weights.down)]);
  }

  /** The logits of what follows `tokens`. `start`, an int32 of shape [], is how many tokens came before them. */
  const logits = (tokens, start) =>
    rt.tidy(() => {
      const [corner, length] = [call('Multiply', [cacheAxis, start]), call('Add', [start, tokens.size])];
      const positions = call('Crop', [places, corner.slice([2, 4])], { shape: [tokens.size, width] });
      let x = call('Add', [call('Take', [words, tokens]), positions]);
      for (const weights of blocks) x = rt.tidy(() => block(x, weights, corner, length));
      return call('MatMul', [call('LayerNorm', [x.slice(-1), ...lastNorm]), words], { transposeB: true });
    });

  /** One of the `k` likeliest tokens, as an int32 of shape [1], picked by `chance`, which is from 0 to 1. */
  const sample = (scores, chance, k) =>
    rt.tidy(() => {
      const [best, tokens] = rt.call('TopK', [scores], { k });
      const shares = call('CumSum', [call('Softmax', [best])]);
      const passed = call('Sum', [call('Less', [shares.slice([0, -1]), chance])], { dtype: 'int32', keepDims: true });
      return call('Cast', [call('Take', [tokens, passed])], { dtype: 'int32' });
    });

  const dispose = () => [cacheAxis, ...blocks.map(({ cache }) => cache)].forEach((each) => each.dispose());
  return { logits, sample, dispose };
}
