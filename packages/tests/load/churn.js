// Creates, uses and disposes 200 runtimes on the device given, and prints the process's use after 40 and after all.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRuntime } from 'opyard';

const device = process.argv[2];

/** Only Linux lists a process's threads and files. */
const listed = (folder) => (existsSync(folder) ? readdirSync(folder).length : 0);

for (let count = 1; count <= 200; count++) {
  const rt = await createRuntime({ devices: [device], threads: 2 });
  const x = rt.tensor(new Float32Array(2 ** 20).fill(count), { device });
  // Starting workers and compiling shaders are slow, so only some of the runtimes compute.
  const computes = count % 40 === 0;
  assert.equal(await (computes ? x.add(1) : x).slice(-1).toArray(), count + Number(computes));
  await rt.dispose();
  if (count % 40 === 0) await sleep(20).then(() => globalThis.gc());
  if (count !== 40 && count !== 200) continue;
  const { rss, heapUsed } = process.memoryUsage();
  const [threads, files] = ['/proc/self/task', '/proc/self/fd'].map(listed);
  console.log(JSON.stringify({ rss: rss / 1e6, heap: heapUsed / 1e6, threads, files }));
}
