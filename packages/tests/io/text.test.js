import test from 'ava';
import { fromBytes, toBytes } from 'opyard/io';
import { rt } from '../support/runtime.js';

const read = (text, name = 'csv', options) => fromBytes(rt, Buffer.from(text), name, options);
const written = async (...args) => Buffer.from(await toBytes(...args)).toString();

const TABLE = [
  [1234.5, -0.1],
  [3, 4e-7],
];

for (const [form, text, name, options] of [
  ['plain', '1234.5,-0.1\n3,4e-7'],
  ['from Windows', '\ufeffa,b\r\n1234.5,-0.1\r\n3,4E-07\r\n\r\n'],
  ['from an old Mac', 'a,b\r1234.5,-0.1\r3,4e-7\r'],
  ['with decimal commas', 'Länge, mm;Höhe\n1234,5;-0,1\n3;4,00E-07\n'],
  ['with grouped thousands', '"1,234.50",-0.1\n3,4e-7\n'],
  ['with German thousands', '1.234,5;-0,1\n3;4e-7\n'],
  ['with French thousands and a minus sign', '1\u202f234,5;−0,1\n3;4e-7\n'],
  ['with quoted decimal commas', '"1234,5","-0,1"\n"3","4e-7"\n'],
  ['with a title and empty rows', 'Results; final,\n,\n"two\nlines",b\n1234.5,-0.1\n,\n3,4e-7\n,\n'],
  ['with empty margins', ',a,b,,\n,1234.5,-.1,,\n,+3,4e-7,,\n'],
  ['with a spacer column', 'a,,b\n1234.5,,-0.1\n3,,4e-7\n'],
  ['with trailing commas and spaces', '1234.5, -0.1,\n 3, 4e-7 ,\n'],
  ['with a declared separator', 'sep=|\n1234.5|-0.1\n3|4e-7\n'],
  ['from numpy.savetxt', '# run 12\n1.2345e+03 -1.0e-01\n3.0e+00  4.0e-07\n'],
  ['with tabs', 'a b\tc\n1234,5\t-0,1\n3\t4e-7\n', 'tsv'],
  ['with a header of years, skipped', 'year,2024\n1234.5,-0.1\n3,4e-7\n', 'csv', { skipRows: 1 }],
  ['as JSON', '\ufeff[[1234.5, -0.1],\r\n [3, 4e-7]]', 'json'],
]) {
  test(`a table ${form} loads as float64`, async (t) => {
    const tensor = await read(text, name, options);
    t.is(tensor.dtype, 'float64');
    t.deepEqual(await tensor.toArray(), TABLE);
  });
}

for (const [text, message, name] of [
  ['1,2,3\n4,5\n', /Line 2 has 2 cell\(s\), but line 1 has 3/],
  ['1,2\n\n4,5,6\n', /Line 3 has 3/],
  ['a,b\n1,5,2,5\n', /Line 2 has 4/],
  ['"a\nb",c,d\n1,2,3\n4,,6\n', /Line 4, column 2 is empty/],
  ['a,b\n1,\n2,\n', /Line 2, column 2 is empty/],
  ['a;b\n1;2\n1,234;5\n', /Line 3: '1,234' is ambiguous/],
  ['1.234;5\n', /Line 1: '1.234' is ambiguous/],
  ['mass\n1,5\n2\n', /Line 2: '1,5' is ambiguous/],
  ['1,5;2\n2.5;3\n', /Line 2: '2.5' does not use/],
  ['1,x\n2,3\n', /Line 1: 'x' is not a number.*skipRows/],
  ['a,b\nabout 1,2\n3,4\n', /Line 2: 'about 1' is not a number\.$/],
  ['id,mass\nA,2\nB,3\n', /Line 2: 'A' .* Column 1 holds text/],
  ['NA,#DIV/0!\n2,3\n', /Line 1: 'NA' is not a number/],
  ['1,2\n3,0x10\n', /Line 2: '0x10' is not a number/],
  ['1,9007199254740993\n', /Line 1: .* more digits than float64/],
  ['a,b\n', /no numbers/],
  [Buffer.from('\ufeff1,2', 'utf16le'), /UTF-16/],
  ['[[1, 2], [3]]', /Item \[1\] is an array of 1/, 'json'],
  ['[1, null]', /Item \[1\] is null/, 'json'],
  ['{"a": [1]}', /an object/, 'json'],
  ['[9007199254740993]', /more digits/, 'json'],
  ['[1, 2', /not JSON/, 'json'],
]) {
  test(`${JSON.stringify(String(text))} is refused, with the place`, async (t) => {
    await t.throwsAsync(read(text, name), { code: 'BAD_FILE', message });
  });
}

test('the option decimal settles what is ambiguous', async (t) => {
  t.deepEqual(await (await read('1,234;5', 'csv', { decimal: ',' })).toArray(), [[1.234, 5]]);
  t.deepEqual(await (await read('1,234;5', 'csv', { decimal: '.' })).toArray(), [[1234, 5]]);
  t.deepEqual(await (await read('mass\n1,5\n2', 'csv', { decimal: ',' })).toArray(), [[1.5], [2]]);
});

for (const name of ['csv', 'tsv', 'json']) {
  test(`.${name} gives back every float64`, async (t) => {
    const values = [[NaN, -Infinity, -0, 0.1 + 0.2, 5e-324, 1.234, 2 ** 62, 1.7976931348623157e308]];
    const text = await written(name, rt.tensor(values, { dtype: 'float64' }));
    t.deepEqual(await (await read(text, name)).toArray(), values);
  });
}

test("Python's bare NaN is read as JSON", async (t) => {
  t.deepEqual(await (await read('[NaN, -Infinity, true]', 'json')).toArray(), [NaN, -Infinity, 1]);
});

test('a header is quoted, and never a formula', async (t) => {
  const text = await written('csv', rt.tensor([[2n ** 60n, 2n]]), { header: ['=1+1', 'a,"b"'] });
  t.is(text, `'=1+1,"a,""b"""\n1152921504606846976,2\n`);
});
