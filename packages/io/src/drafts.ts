// write-file-atomic and atomically take a short write for success, and end the process at a file size limit.
import { randomUUID } from 'node:crypto';
import { unlinkSync, type Stats } from 'node:fs';
import { open, realpath, rename, stat, writeFile, type FileHandle } from 'node:fs/promises';
import { dirname, join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** The new files that have yet to take their names. */
const drafts = new Set<string>();

function remove(draft: string): void {
  try {
    unlinkSync(draft);
  } catch {
    // It was renamed, or could never be made.
  }
}

const removeDrafts = () => drafts.forEach(remove);

function onSignal(signal: NodeJS.Signals): void {
  // With a listener of the program's own, the program decides whether it ends.
  if (process.listenerCount(signal) > 1) return;
  removeDrafts();
  process.off(signal, onSignal).kill(process.pid, signal);
}

function removeAtExit(draft: string): void {
  if (drafts.add(draft).size > 1) return;
  process.on('exit', removeDrafts);
  for (const signal of SIGNALS) process.prependListener(signal, onSignal);
}

function discard(draft: string): void {
  remove(draft);
  drafts.delete(draft);
  if (drafts.size > 0) return;
  process.off('exit', removeDrafts);
  for (const signal of SIGNALS) process.off(signal, onSignal);
}

/** A file's bytes, or what writes them into it. */
type Content = Uint8Array | ((file: FileHandle) => Promise<void>);

async function writeDraft(path: string, content: Content, old: Stats | undefined): Promise<void> {
  const file = await open(path, 'wx', old?.mode);
  try {
    await (typeof content === 'function' ? content(file) : file.writeFile(content));
    if (old) {
      // Only root may give a file away, and some file systems have neither owners nor modes.
      await file.chown(old.uid, old.gid).catch(() => {});
      await file.chmod(old.mode).catch(() => {});
    }
    // A network disk may tell only here that it is full.
    await file.sync();
  } finally {
    await file.close();
  }
}

/** A new content that is on the disk beside its file. Discard it in the end, committed or not. */
export interface Draft {
  commit(): Promise<void>;
  discard(): void;
}

/** Writes a file's new content beside it, with its owner and mode, so that one rename can replace it. */
export async function draftOf(path: string, content: Content): Promise<Draft> {
  const old = await stat(path).catch(() => undefined);
  if (old && !old.isFile()) {
    // A pipe or a device has no content to keep, and a rename would destroy it. A folder fails here.
    if (typeof content === 'function') throw new Error('it is not a regular file');
    await writeFile(path, content);
    return { commit: async () => {}, discard() {} };
  }
  const target = old ? await realpath(path) : path;
  const draft = join(dirname(target), `.opyard-${randomUUID()}`);
  removeAtExit(draft);
  try {
    await writeDraft(draft, content, old);
  } catch (error) {
    discard(draft);
    throw error;
  }
  return { commit: () => rename(draft, target), discard: () => discard(draft) };
}
