"""The workloads of ../models in PyTorch, with the same weights."""

import math

import torch
import torch.nn.functional as F


def weights_of(pool):
    used = 0

    def weight(shape, spread, mean=0):
        nonlocal used
        start, used = used, used + math.prod(shape)
        stretch = pool[torch.arange(start, used, device=pool.device) % len(pool)]
        return (stretch * (spread * math.sqrt(3)) + mean).reshape(shape)

    return weight


def checked_of(logits):
    return logits[:: math.ceil(len(logits) / 100)]


def gpt(pool, is_token, chance, layers, width, heads, vocabulary, context, prompt, likeliest):
    weight, device = weights_of(pool), pool.device
    norm = lambda: (weight([width], 0.05, 1), weight([width], 0.02))
    dense = lambda inputs, outputs: (weight([inputs, outputs], 0.02), weight([outputs], 0.02))
    words, places = weight([vocabulary, width], 0.02), weight([context, width], 0.02)
    blocks = [
        (norm(), dense(width, 3 * width), dense(width, width), norm(), dense(width, 4 * width), dense(4 * width, width))
        for _ in range(layers)
    ]
    last_norm, slots = norm(), torch.arange(context, device=device)
    caches = [torch.zeros(2, heads, context, width // heads, device=device) for _ in blocks]
    normalise = lambda x, parameters: F.layer_norm(x, [width], *parameters)
    linear = lambda x, parameters: torch.addmm(parameters[1], x, parameters[0])

    def logits_of(tokens, positions):
        n = len(tokens)
        x = F.embedding(tokens, words) + F.embedding(positions, places)
        # A graph's shapes are fixed, so one token attends to the whole cache, masked.
        mask, span = ((slots <= positions).view(1, 1, 1, -1), context) if n == 1 else (None, n)
        for (first, qkv, mix, second, up, down), cache in zip(blocks, caches):
            split = linear(normalise(x, first), qkv).view(n, 3, heads, -1).permute(1, 2, 0, 3)
            cache.index_copy_(2, positions, split[1:])
            y = F.scaled_dot_product_attention(split[:1], cache[:1, :, :span], cache[1:, :, :span], mask, is_causal=n > 1)
            x = x + linear(y[0].transpose(0, 1).reshape(n, width), mix)
            x = x + linear(F.gelu(linear(normalise(x, second), up), approximate="tanh"), down)
        return F.linear(normalise(x[-1], last_norm), words)

    every = torch.arange(prompt + 1)
    all_tokens = (every * 7919 + 13) % vocabulary
    part = slice(prompt, None) if is_token else slice(prompt)
    if is_token:
        logits_of(all_tokens[:prompt].to(device), slots[:prompt])
    host = [all_tokens[part], every[part], torch.tensor(chance)]
    tokens, positions, drawn = fed = [each.clone().to(device) for each in host]

    def step():
        logits = logits_of(tokens, positions)
        best, ids = logits.topk(likeliest)
        return ids.gather(0, (best.softmax(0).cumsum(0)[:-1] < drawn).sum(0, keepdim=True)), logits

    feed = lambda: [target.copy_(source) for target, source in zip(fed, host)]
    return feed, step, lambda results: torch.cat([results[0].float(), checked_of(results[1])])


def resnet(pool, is_one, base, classes, side, batch):
    weight = weights_of(pool)

    def unit(inputs, outputs, window, stride):
        w = weight([outputs, inputs, window, window], math.sqrt(1 / (inputs * window**2)))
        statistics = [weight([outputs], 0.05, mean) for mean in (0, 1, 1, 0)]
        return lambda x: F.batch_norm(F.conv2d(x, w, None, stride, window // 2), *statistics)

    def residual(inputs, outputs):
        first, second = unit(inputs, outputs, 3, outputs // inputs), unit(outputs, outputs, 3, 1)
        skip = unit(inputs, outputs, 1, 2) if outputs > inputs else lambda x: x
        return lambda x: second(first(x).relu_()).add_(skip(x)).relu_()

    stem = unit(3, base, 7, 2)
    blocks = [residual(base << (max(i - 1, 0) >> 1), base << (i >> 1)) for i in range(8)]
    w, b = weight([classes, 8 * base], 0.02), weight([classes], 0.02)
    images = weight([1 if is_one else batch, 3, side, side], 1)

    def step():
        x = F.max_pool2d(stem(images).relu_(), 3, 2, 1)
        for block in blocks:
            x = block(x)
        return [F.linear(x.mean((2, 3)), w, b)]

    return lambda: None, step, lambda results: checked_of(results[0][-1])


def captured(step):
    """The step as the replay of a CUDA graph."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = step()

    # A graph does not keep the weights alive, so this does, through the step.
    def replay(kept=step):
        graph.replay()
        return results

    return replay


def workload(name, pool, sizes, chance, is_graph):
    """A function that takes one step and reads its result back, and one that gives the values to check."""
    if name.startswith("gpt2"):
        feed, step, checked = gpt(pool, name == "gpt2-token", chance, **sizes["gpt"])
    else:
        feed, step, checked = resnet(pool, name == "resnet18-1", **sizes["resnet"])
    run = captured(step) if is_graph else step

    def take():
        feed()
        results = run()
        results[0].cpu()
        return results

    return take, checked
