import { fstatSync, writeFileSync } from 'node:fs';
import { systemReason } from '@opyard/io';

/** Makes the command fail, and say why, if what it prints is lost. */
export function guardStdout(): void {
  const { stdout } = process;
  // Node gives a file one write and ignores a short one, so a full disk would cut the output in silence.
  // Without `bigint`, a pipe's status stays in a buffer that makes Node's next import stop following symbolic links.
  if (fstatSync(stdout.fd, { bigint: true }).isFile()) {
    stdout._write = (chunk: Uint8Array, _encoding, done) => {
      try {
        writeFileSync(stdout.fd, chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    };
  }
  stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader that has seen enough, such as `head`, is not a failure.
    if (error.code === 'EPIPE') process.exit();
    console.error(`error: The output cannot be written: ${systemReason(error)}.`);
    process.exit(1);
  });
}
