// Every parser, on damaged copies of good files. OPYARD_FUZZ_SECONDS=600 gives each that long; FUZZ_SEED, other files.
import test from 'ava';
import { createRuntime } from 'opyard';
import { fromBytes } from 'opyard/io';
import { seeded } from '../support/random.js';
import { NAMES, bytesOf } from './pattern.js';

const { OPYARD_FUZZ_SECONDS: SECONDS = 0, FUZZ_SEED = 1 } = process.env;
const LEAST_ROUNDS = { jpg: 300, safetensors: 500, stk: 500, txt: 500 };
const TEXTS = {
  csv: [
    'Title,,\r\n\r\na,"b\n""c""",d\r\n1.5,"2,000.25",-3e4\r\nnan,5,6\r\n',
    'sep=;\n1,5;2\n3;4,25\n',
    ',id,x\n0,"a, b",NA\n,,\n2,c,1.5\n',
  ],
  txt: ['x,y\n10,5\n12,25\n', '"a" "b"\n"1" 5 6\n"2" 7 NA\n'],
  tsv: ['# note\na\tb\n1\t2\n3\t4\n'],
  json: ['[[[1, -2.5e3], [NaN, "Infinity"]], [[true, 0], [12345678901234567000, 7]]]'],
};
const OPTIONS = [{}, {}, { axes: true, missing: 'nan' }, { partial: true, columns: ['x', 0], missing: 'nan' }];
const TOKENS = [
  '\0',
  '\xff\xff\xff\xff',
  '\xff\xff\xff\x7f',
  '\0\0\0\0',
  '\x01',
  '99999999',
  ...'",;\n[]().-'.split(''),
];

function mutate(random, original) {
  let bytes = Buffer.from(original);
  for (let edits = random.int(1, 4); edits > 0; edits--) {
    // Headers and directories lie near the ends.
    const near = random.int(0, Math.min(bytes.length, 300));
    const at = random.pick([near, bytes.length - near, random.int(0, bytes.length)]);
    const token = Buffer.from(random.pick(TOKENS), 'latin1');
    const kind = random();
    if (kind < 0.35) bytes[at] ^= 1 << random.int(0, 7);
    else if (kind < 0.5) bytes[at] = random.int(0, 255);
    else if (kind < 0.8) token.copy(bytes, at);
    else if (kind < 0.95) bytes = Buffer.concat([bytes.subarray(0, at), token, bytes.subarray(at + random.int(0, 8))]);
    else bytes = bytes.subarray(0, at);
  }
  return bytes;
}

for (const extension of ['npy', 'npz', 'safetensors', 'tif', 'stk', 'png', 'jpg', ...Object.keys(TEXTS)]) {
  test.serial(`a damaged .${extension} loads in proportion to its size, or is refused`, async (t) => {
    const rt = await createRuntime({ devices: ['cpu'] });
    const random = seeded(Number(FUZZ_SEED));
    const originals =
      TEXTS[extension] ?? NAMES.filter((name) => name.replace('jpeg', 'jpg').endsWith(extension)).map(bytesOf);
    const faults = [];
    const end = Date.now() + 1000 * SECONDS;
    let [round, refused] = [0, 0];
    for (; (round < (LEAST_ROUNDS[extension] ?? 1500) || Date.now() < end) && faults.length < 5; round++) {
      const bytes = mutate(random, random.pick(originals));
      try {
        await rt.scope(async (scope) => {
          await fromBytes(scope, bytes, extension, random.pick(OPTIONS));
          if (rt.memory().cpu.bytes > 20_000 * bytes.length) faults.push(`round ${round}: too large`);
        });
      } catch (error) {
        refused++;
        if (error.code !== 'BAD_FILE') faults.push(`round ${round}: ${error.code} ${error.message}`);
      }
    }
    t.deepEqual(faults, []);
    t.true(refused > 0 && refused < round);
    if (SECONDS) t.log(`${round} files, ${refused} refused`);
    t.is(rt.memory().cpu.tensors, 0);
    await rt.dispose();
  });
}
