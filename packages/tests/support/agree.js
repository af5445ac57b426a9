/** Passes if each value is the expected one, or within `tolerance` of it, and otherwise names the first that is not. */
export function agree(t, found, expected, what, tolerance = 0) {
  const near = (value, right) => Object.is(value, right) || Math.abs(Number(value - right)) <= tolerance;
  const at = found.findIndex((value, i) => !near(value, expected[i]));
  t.is(found.length, expected.length, what);
  t.is(at, -1, `${what}: element ${at} is ${found[at]}, not ${expected[at]}`);
}
