import { fork } from 'node:child_process';
import { on } from 'node:events';
import { CONTENDERS } from './contenders.js';

/**
 * Runs one contender's jobs in processes of its own, and yields each result. A job that crashes or passes the limit
 * is reported, and the others go on in a new process.
 */
export async function* supervise(name, jobs, setting, limit) {
  const { sharesProcess, execArgv = {} } = CONTENDERS[name];
  const waiting = jobs.map((job) => job.name);
  while (waiting.length > 0) {
    const order = { ...setting, contender: name, jobs: waiting.slice(0, sharesProcess ? undefined : 1) };
    const worker = fork(new URL('worker.js', import.meta.url), [JSON.stringify(order)], {
      execArgv: execArgv[setting.device] ?? [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let complaint = '';
    worker.stderr.on('data', (text) => (complaint += text));
    const timer = setTimeout(() => worker.kill('SIGKILL'), limit * 1000);
    let answered = 0;
    for await (const [result] of on(worker, 'message', { close: ['close'] })) {
      timer.refresh();
      answered++;
      waiting.splice(0, result.absent ? waiting.length : 1);
      yield result;
    }
    clearTimeout(timer);
    if (answered === order.jobs.length || waiting.length === 0) continue;
    const cause = /^.*Error.*$/m.exec(complaint)?.[0] ?? worker.signalCode ?? `exit code ${worker.exitCode}`;
    yield { job: waiting.shift(), ...(worker.killed ? { error: `over ${limit} s` } : { error: 'crashed', cause }) };
  }
}
