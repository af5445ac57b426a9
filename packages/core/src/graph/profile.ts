/** One call in a {@link Profile}. Times are in milliseconds, from the start of the profile. */
export interface ProfiledCall {
  /** The Function; 'MatMul + Add' for fused calls; or 'replay' for a recording that a device replays as a whole. */
  readonly name: string;
  /** The inputs as messages show them: `float32[2,3]`. */
  readonly inputs: readonly string[];
  readonly device: string;
  readonly kernel: string;
  readonly start: number;
  readonly duration: number;
  /** Whose time `start` and `duration` are. On a GPU without timestamps, the host's only covers the enqueueing. */
  readonly clock: 'device' | 'host';
  /** When the calling thread was busy with the call. */
  readonly host: { readonly start: number; readonly duration: number };
}

/** The time that each call took: what `rt.profile` gives. */
export class Profile<Result> {
  /** @internal */
  constructor(
    /** What the profiled function returned. */
    readonly result: Result,
    /** The calls in the order in which they were made. Each includes the calls that its kernel made. */
    readonly calls: readonly ProfiledCall[],
  ) {}

  /** A text table with a row for each Function, inputs, device and kernel, the most costly first. */
  table(): string {
    const groups = new Map<string, { labels: string[]; count: number; total: number; host: number }>();
    for (const { name, inputs, device, kernel, duration, host } of this.calls) {
      const labels = [`${name}(${inputs.join(', ')})`, device, kernel];
      const { count = 0, total = 0, host: hostTotal = 0 } = groups.get(String(labels)) ?? {};
      groups.set(String(labels), {
        labels,
        count: count + 1,
        total: total + duration,
        host: hostTotal + host.duration,
      });
    }
    const all = this.calls.reduce((sum, { duration }) => sum + duration, 0);
    const rows = [...groups.values()]
      .sort((a, b) => b.total - a.total)
      .map(({ labels, count, total, host }) => [
        ...labels,
        String(count),
        ...[total, total / count, host].map((time) => time.toFixed(3)),
        `${(all && (100 * total) / all).toFixed(1)}%`,
      ]);
    const table = [['call', 'device', 'kernel', 'count', 'total ms', 'mean ms', 'host ms', 'share'], ...rows];
    const widths = table[0]!.map((_, column) => table.reduce((most, row) => Math.max(most, row[column]!.length), 0));
    const align = (cell: string, column: number) => cell[column < 3 ? 'padEnd' : 'padStart'](widths[column]!);
    return table.map((row) => row.map(align).join('  ')).join('\n');
  }

  /** The calls in Chrome's trace event format. Save it as JSON, and open it in Perfetto or chrome://tracing. */
  trace(): { traceEvents: Record<string, unknown>[] } {
    const lanes = ['host', ...new Set(this.calls.flatMap(({ clock, device }) => (clock === 'device' ? device : [])))];
    const spans = this.calls.flatMap((call) => {
      const { name, inputs, device, kernel } = call;
      const span = (tid: number, { start, duration }: ProfiledCall['host']) => {
        return {
          name,
          cat: device,
          ph: 'X',
          pid: 0,
          tid,
          ts: 1000 * start,
          dur: 1000 * duration,
          args: { inputs, kernel },
        };
      };
      return [span(0, call.host), ...(call.clock === 'device' ? [span(lanes.indexOf(device), call)] : [])];
    });
    const names = lanes.map((name, tid) => ({ name: 'thread_name', ph: 'M', pid: 0, tid, args: { name } }));
    return { traceEvents: [...names, ...spans] };
  }

  toString(): string {
    return this.table();
  }
}
