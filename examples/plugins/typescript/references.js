// What each Function must give, in plain code. `npm run check` holds every kernel to it.

export const Snake = ([x], { frequency }) => [
  x.data.map((value) => value + Math.sin(frequency * value) ** 2 / frequency),
];

export function Normalize([x, gain], { eps }) {
  const n = gain.data.length;
  const rows = Array.from({ length: n && x.data.length / n }, (_, i) => x.data.slice(i * n, (i + 1) * n));
  const scaled = (row) => {
    const size = Math.sqrt(row.reduce((sum, value) => sum + value * value, 0) / n + eps);
    return row.map((value, k) => (value / size) * gain.data[k]);
  };
  return [rows.flatMap(scaled)];
}

export function Interpolate([signal, positions]) {
  const at = (position) => {
    const [left, right] = [Math.floor(position), Math.ceil(position)];
    return signal.data[left] * (1 - (position - left)) + signal.data[right] * (position - left);
  };
  return [positions.data.map(at)];
}
