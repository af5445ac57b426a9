import { convolutions } from '../jobs/convolution.js';

function withGradients(name, sizes) {
  const { forward, gradInput, gradFilter } = convolutions(sizes);
  const compared = { versus: name, target: { slowdown: 2 } };
  return [
    { name, ...forward },
    { name: `${name}-grad-input`, ...gradInput, ...compared },
    { name: `${name}-grad-filter`, ...gradFilter, ...compared },
  ];
}

export default {
  title: 'Conv and its gradients',
  jobs({ scale }) {
    const [batch, channels, side] = { cpu: [4, 64, 56], gpu: [32, 64, 56], smoke: [2, 3, 9] }[scale];
    return [
      ...withGradients('general', { batch, channels, side, taps: 3 }),
      ...withGradients('pointwise', { batch, channels: 2 * channels, side, taps: 1 }),
      ...withGradients('depthwise', { batch, channels: 2 * channels, side, taps: 3, groups: 2 * channels }),
    ];
  },
};
