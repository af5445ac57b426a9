// A thread takes one position of four planes, which share its index arithmetic. That arithmetic, and not memory, is what
// limits the portable kernels. The window is compiled in, so that its loops unroll.
import type { AnyFunction, Kernel } from '@opyard/core';
import { listed, perThread, threadLaunch, times } from '@opyard/gpu';
import { AveragePool, AveragePoolGrad, MaxPoolGrad } from '../functions.js';
import { planarWindows } from '../pool-axes.js';
import type { Windows } from '../windows.js';
import { layerKernel, type Run } from './layer-kernel.js';

/** Longer loops are better left to the portable kernels, which share a large window among threads. */
const MOST_TURNS = 64;
const LANES = 4;

const IMAGE = { height: 'uniforms.height', width: 'uniforms.width' };
const POOLED = { height: 'uniforms.out_height', width: 'uniforms.out_width' };
type Plane = typeof IMAGE;

const cellsOf = ({ height, width }: Plane, position: string) =>
  `planes * (${height} * ${width}) + u32(${position}.y) * ${width} + u32(${position}.x)`;
const within = ({ height, width }: Plane, position: string) => `all(vec2u(${position}) < vec2u(${width}, ${height}))`;
const gathered = (buffer: string) => `vec4(${listed(LANES, (lane) => `${buffer}[cells[${lane}]]`)})`;

/** A shader whose `body` computes `result` for the position `here` of the planes of `output`. */
function launchOf(at: Windows, plane: Plane, output: string, body: string) {
  const wgsl = `
const WINDOW = vec2i(${at.windowWidth}, ${at.windowHeight});
const STRIDE = vec2i(${at.strideX}, ${at.strideY});
const PAD = vec2i(${at.padLeft}, ${at.padTop});

// Integers in the order of the floats, with NaN last.
fn rank(values: vec4f) -> vec4i {
  let size = bitcast<vec4i>(values) & vec4(0x7fffffff);
  return select(select(size, -size, bitcast<vec4i>(values) < vec4(0)), vec4(0x7fffffff), size > vec4(0x7f800000));
}

fn area(corner: vec2i) -> f32 {
  let sides = min(corner + WINDOW, vec2i(vec2u(uniforms.width, uniforms.height))) - max(corner, vec2(0));
  return f32(sides.x * sides.y);
}
${perThread(`let line = thread / ${plane.width};
  let quartet = line / ${plane.height};
  let here = vec2i(vec2u(thread - line * ${plane.width}, line - quartet * ${plane.height}));
  // Past the last plane the lanes repeat it, and store the same values again.
  let planes = min(${LANES} * quartet + vec4u(0, 1, 2, 3), vec4(uniforms.last_plane));
  ${body}
  let cells = ${cellsOf(plane, 'here')};
  ${times(LANES, (lane) => `${output}[cells[${lane}]] = result[${lane}];`)}`)}`;
  const { height, width, outHeight, outWidth } = at;
  const planes = at.batch * at.channels;
  const threads = Math.ceil(planes / LANES) * (plane === IMAGE ? height * width : outHeight * outWidth);
  const work = 64 + LANES * 20 * (at.windowHeight * at.windowWidth + 1);
  return {
    wgsl,
    ...threadLaunch(threads, work, {
      height,
      width,
      out_height: outHeight,
      out_width: outWidth,
      last_plane: planes - 1,
    }),
  };
}

/** Runs `body` with the `values` at each `place` of the window `here`. */
const eachPixel = (body: string) => /* wgsl */ `
  for (var i = 0; i < WINDOW.y; i++) {
    for (var j = 0; j < WINDOW.x; j++) {
      let pixel = here * STRIDE - PAD + vec2(j, i);
      if (${within(IMAGE, 'pixel')}) {
        let cells = ${cellsOf(IMAGE, 'pixel')};
        let values = ${gathered('x')};
        let place = i * WINDOW.x + j;
        ${body}
      }
    }
  }`;

/** Sums `term` over the windows that cover the pixel `here`. It knows each one's `cells`, and the pixel's `inset` in it. */
const overWindows = (term: string) => /* wgsl */ `
  const COVERING = (WINDOW + STRIDE - 1) / STRIDE;
  let last = vec2i(vec2u(here + PAD) / vec2u(STRIDE));
  var result = vec4f();
  for (var i = COVERING.y - 1; i >= 0; i--) {
    for (var j = COVERING.x - 1; j >= 0; j--) {
      let window = last - vec2(j, i);
      let inset = here + PAD - window * STRIDE;
      if (${within(POOLED, 'window')} && all(inset < WINDOW)) {
        let cells = ${cellsOf(POOLED, 'window')};
        result += ${term};
      }
    }
  }`;

const WINNER = `var result = vec4i();
  var best = vec4i(-0x7fffffff);
  ${eachPixel(`result = select(result, vec4(place), rank(values) > best);
        best = max(best, rank(values));`)}`;
const MEAN = `var result = vec4f();${eachPixel('result += values;')}
  result /= area(here * STRIDE - PAD);`;
const TO_WINNERS = overWindows(
  `select(vec4f(), ${gathered('dy')}, ${gathered('winners')} == vec4(inset.y * WINDOW.x + inset.x))`,
);
const SHARES = overWindows(`${gathered('dy')} / area(here - inset)`);

/** A pool's kernel, given the plan for its windows. */
function poolKernel(fn: AnyFunction, plan: (at: Windows) => Run): Kernel {
  return layerKernel(
    fn,
    (inputs, config) => {
      if (inputs[0]!.shape.length !== 4) return 'it needs planes';
      const { windowHeight, windowWidth } = planarWindows(inputs, config);
      return windowHeight * windowWidth <= MOST_TURNS || 'the window is too large';
    },
    (inputs, config) => plan(planarWindows(inputs, config)),
  );
}

/** AveragePool and both gradients, for small windows. */
export const poolKernels = [
  poolKernel(AveragePool, (at) => {
    const launch = launchOf(at, POOLED, 'y', MEAN);
    return ({ dispatch }, [x, y]) => dispatch({ ...launch, buffers: { x: x!, y: y! } });
  }),
  poolKernel(MaxPoolGrad, (at) => {
    const [find, route] = [launchOf(at, POOLED, 'winners', WINNER), launchOf(at, IMAGE, 'dx', TO_WINNERS)];
    return ({ dispatch, empty }, [dy, x, dx]) => {
      const winners = empty(dy!.shape, 'int32');
      dispatch({ ...find, buffers: { x: x!, winners } });
      dispatch({ ...route, buffers: { dy: dy!, winners, dx: dx! }, readOnly: ['winners'] });
    };
  }),
  poolKernel(AveragePoolGrad, (at) => {
    const launch = launchOf(at, IMAGE, 'dx', SHARES);
    return ({ dispatch }, [dy, dx]) => dispatch({ ...launch, buffers: { dy: dy!, dx: dx! } });
  }),
];
