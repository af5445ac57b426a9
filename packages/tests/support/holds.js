/** Asserts that a tensor holds exactly these numbers, and names the first that differs. A zero's sign does not count. */
export async function holds(t, tensor, expected, label = '') {
  const actual = await tensor.read();
  t.is(actual.length, expected.length, label);
  const at = expected.findIndex((value, i) => Number(actual[i]) !== Number(value) && !Object.is(actual[i], value));
  if (at >= 0) t.fail(`${label}: element ${at} is ${actual[at]}, not ${expected[at]}`);
}
