/** Short work says nothing. A terminal's line is rewritten often, and a log gets a new one now and then. */
const [QUIET_MS, TERMINAL_MS, LOG_MS] = [1000, 250, 5000];

function formatSeconds(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Shows on stderr how far long work has come. */
export function progressLine() {
  const { stderr } = process;
  let [due, shown] = [performance.now() + QUIET_MS, false];
  return {
    show(what: string, fraction: number, secondsLeft: number | undefined): void {
      if (performance.now() < due) return;
      [due, shown] = [performance.now() + (stderr.isTTY ? TERMINAL_MS : LOG_MS), true];
      const left = secondsLeft === undefined ? '' : `, ${formatSeconds(secondsLeft)} left`;
      const line = `${Math.floor(100 * fraction)}%${left}: ${what}`;
      stderr.write(stderr.isTTY ? `\r${line.slice(0, stderr.columns - 1)}\x1b[K` : `${line}\n`);
    },
    [Symbol.dispose](): void {
      if (shown && stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}
