import { createRuntime } from 'opyard';
import manifest from 'opyard/package.json' with { type: 'json' };

/** opyard, through its public API. What `run` returns is disposed inside the timed loop. */
export function open({ device, threads }) {
  const runtimes = new Map();
  async function runtime(job) {
    const options = { devices: [device], threads: job.threads ?? threads, gpu: job.gpu };
    const key = JSON.stringify([options, job.native]);
    if (!runtimes.has(key)) {
      const plugins = job.native ? [await (await import('opyard/native')).nativeKernels()] : [];
      runtimes.set(key, await createRuntime({ ...options, plugins }));
    }
    return runtimes.get(key);
  }

  async function prepare({ before, run, after }, data, job) {
    const rt = await runtime(job);
    const inputs = data.map((values, i) => {
      const { shape, dtype, order } = job.inputs[i];
      return rt.tensor(values, { shape, dtype, order, device });
    });
    const args = before ? await before(rt, ...inputs) : inputs;
    const call = run.bind(null, rt, ...args);
    return {
      run() {
        const result = call();
        return result instanceof Promise ? result.then(dispose) : dispose(result);
      },
      sync: () => rt.sync(),
      async read() {
        const result = await call();
        const checked = after ? await after(rt, result, ...args) : Array.isArray(result) ? result[0] : result;
        const values = checked.read ? await checked.read() : checked;
        dispose(result);
        return values;
      },
      free: () => dispose([...args, ...inputs]),
    };
  }
  return { version: manifest.version, runtime, prepare };
}

function dispose(result) {
  if (Array.isArray(result)) for (const each of result) each?.dispose?.();
  else result?.dispose?.();
}
