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
  ['with commas, in a .txt file', '1234.5,-0.1\n3,4e-7\n', 'txt'],
  ['with a separator of its own', '1234,5:-0,1\n3:4e-7\n', 'txt', { separator: ':' }],
  ['with a column of sodium', 'Na,K\n1234.5,-0.1\n3,4e-7\n'],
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
  ['id,mass\nA,2\nB,3\n', /Line 2: 'A' .* Column 1 holds text: set columns \(--columns\).*\['mass'\]/],
  ['2024-03-01,2\n2024-03-02,3\n', /Column 1 holds text.*\[1\]/],
  ['a,b\n?,?\n1,2\n', /Line 2: '\?' .*--missing/],
  ['10,5\n12,25\n', /Line 1: '10,5' is ambiguous.*decimal.*separator/, 'txt'],
  ['Length, mm\n10,5\n12,25\n', /Line 2: '10,5' is ambiguous/, 'txt'],
  ['x,y\n10,5\n12\n', /Line 3 has 1 cell/, 'txt'],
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

const MISSING = { missing: 'nan' };
const LABELLED = 'date,length,kind,mass\n2024-03-01,39.1,"small, grey",3750\n2024-03-02,39.5,large; 2|3,3800\n';

for (const [what, text, options, rows, name] of [
  ['a header of two names makes pairs', 'x,y\n10,5\n12,25\n', {}, '10 5/12 25', 'txt'],
  ['a header of one name makes decimals', 'mass\n10,5\n12,25\n', {}, '10.5/12.25', 'txt'],
  ['a row with no comma makes decimals', '10,5\n12\n', {}, '10.5/12', 'txt'],
  ['a decimal point makes pairs', '1.5,2\n12,25\n', {}, '1.5 2/12 25', 'txt'],
  ['decimal settles a .txt file', '10,5\n12,25\n', { decimal: ',' }, '10.5/12.25', 'txt'],
  ['separator settles a .txt file', '10,5\n12,25\n', { separator: ',' }, '10 5/12 25', 'txt'],
  ['one name may hold a comma', 'a,b\n1.5\n2\n', {}, '1.5/2', 'tsv'],
  ['columns come by name, in the order asked', LABELLED, { columns: ['mass', 'length'] }, '3750 39.1/3800 39.5'],
  ['a name may differ in case', 'X,x,Mass\n1,2,3\n', { columns: ['x', 'mass'] }, '2 3'],
  ['a footer is passed over', 'a,b\n1,2\nTotal,2\n,\nSource: survey; 2024\n\n', { skipFooter: 2 }, '1 2'],
  ['a total may be declared data', 'id,x\nA,1\nTotal,1\n', { columns: ['x'], skipFooter: 0 }, '1/1'],
  ['columns come by position', LABELLED, { columns: [1, 'mass'] }, '39.1 3750/39.5 3800'],
  ['positions need no header', '5.1,3.5,Iris-setosa\n4.9,3,Iris-setosa\n', { columns: [1] }, '3.5/3'],
  ['punctuation in text is no separator', 'a,b,tags\n1,2,x;y\n3,4,z;w\n', { columns: [0, 1] }, '1 2/3 4'],
  ['text does not decide the decimal mark', 'v;x\n1.2;3,5\n1.10;4\n', { columns: ['x'] }, '3.5/4'],
  ['a column may mix text and numbers', 'ticket,fare\nA/5,7\n1138,53\n', { columns: ['fare'] }, '7/53'],
  ['a name may be a year', 'land,2023,2024\nA,1,2\nB,3,4\n', { columns: ['2024'] }, '2/4'],
  ['names may have units below them', 'time,mass\ns,kg\n1,2\n', { columns: ['mass'] }, '2'],
  ["numpy.savetxt's header gives names", '# x y\n1 2\n3 4\n', { columns: ['y'] }, '2/4', 'txt'],
  ["R's row names have no name", '"a" "b"\n"1" 5 6\n"2" 7 8\n', { columns: ['a'] }, '5/7', 'txt'],
  ["pandas's numbered header is no data", ',0,1\n0,1.5,\n1,3,4\n', MISSING, '0 1.5 NaN/1 3 4'],
  [
    'each spelling of a gap is NaN',
    'a,b,c\n1,,NA\nn/a,null,?\n#N/A,None,<NA>\n',
    MISSING,
    '1 NaN NaN/NaN NaN NaN/NaN NaN NaN',
  ],
  ['rows of gaps are kept, and blank lines are not', 'T,\n,\na,b\n,\n1,2\n\n,\n', MISSING, 'NaN NaN/1 2/NaN NaN'],
  ['gaps need no header', ',\n1,\n', MISSING, 'NaN NaN/1 NaN'],
  ['gaps may lie between tabs', 'a\tb\n1\t2\n\t\n3\t\n', MISSING, '1 2/NaN NaN/3 NaN', 'tsv'],
  ['a single column has quotes for a gap', 'a\n""\n1\n""\n', MISSING, 'NaN/1/NaN'],
  ['a first row with only its text is data', 'id,x\nA,\nB,2\n', { columns: ['x'], ...MISSING }, 'NaN/2'],
]) {
  test(what, async (t) => {
    const values = rows.split('/').map((row) => row.split(' ').map(Number));
    t.deepEqual(await (await read(text, name, options)).toArray(), values);
  });
}

for (const [text, options, message] of [
  [LABELLED, { columns: ['mas'] }, /no column named 'mas'.*'mass'/],
  [LABELLED, { columns: ['kind'] }, /Line 2: 'small, grey' is not a number/],
  [LABELLED, { columns: [4] }, /no column 4.*0 to 3/],
  [`${LABELLED}Total,78.6,,7550\n`, { columns: ['mass'] }, /Line 4: 'Total'.*--skip-footer/],
  ['1,2\n', { columns: ['a'] }, /no header/],
  ['a,a\n1,2\n', { columns: ['a'] }, /0 and 1 are both 'a'/],
  ['rate,100\nt,x\n1,2\n', { columns: ['x'] }, /skipRows \(--skip-rows\) to 1/],
  ['land,2023,2024\nA,1,2\n', { columns: [1] }, /Line 1 may be a header of years/],
  ['x,kind,y\n1,a,2\n3,b, c,4\n', { columns: [0] }, /Line 3 has 4 cell/],
  ['x,note\n1,"open\n2,more\n', { columns: [0] }, /Line 2: a quote is never closed/],
  ['day,x\n2024-03-01,broken\n2024-03-02,1\n', { columns: [1] }, /Line 2: 'broken'/],
  ['a,b\n1,2\n3\n', MISSING, /Line 3 has 1 cell/],
  ['a,b\n1,#DIV/0!\n', MISSING, /Line 2: '#DIV\/0!' is not a number/],
]) {
  test(`${JSON.stringify(text)} is refused with ${JSON.stringify(options)}`, async (t) => {
    await t.throwsAsync(read(text, 'csv', options), { code: 'BAD_FILE', message });
  });
}
