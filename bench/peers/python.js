import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** NumPy, SciPy or PyTorch in a Python process, which does its own timing. A job is an expression in a, b and c. */
export async function open({ name, threads }) {
  const script = fileURLToPath(new URL('python.py', import.meta.url));
  const python = spawn(process.env.PYTHON ?? 'python3', [script, name, threads], { stdio: ['pipe', 'pipe', 'ignore'] });
  const replies = createInterface({ input: python.stdout })[Symbol.asyncIterator]();
  const reply = async () => JSON.parse((await replies.next()).value ?? '{ "error": "Python has ended" }');
  const unstarted = new Promise((resolve) => python.on('error', ({ message }) => resolve({ error: message })));
  const { version, error } = await Promise.race([reply(), unstarted]);
  if (error) return { absent: error };

  async function ask(request) {
    python.stdin.write(`${JSON.stringify(request)}\n`);
    const answer = await reply();
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  async function read() {
    const { file, array } = await ask({ read: true });
    const { buffer, byteOffset, length } = readFileSync(file);
    rmSync(file);
    return new globalThis[array](buffer, byteOffset, length / globalThis[array].BYTES_PER_ELEMENT);
  }

  async function prepare({ before, run: expression, after }, data, job) {
    const folder = mkdtempSync(join(tmpdir(), 'opyard-bench-'));
    try {
      const inputs = job.inputs.map((spec, i) => ({ ...spec, file: join(folder, `input${i}`) }));
      for (const [i, { file }] of inputs.entries()) writeFileSync(file, data[i]);
      await ask({ before, expression, after, inputs });
    } finally {
      rmSync(folder, { recursive: true });
    }
    return { read, time: async (count) => (await ask({ count })).ms };
  }
  return { version, prepare };
}
