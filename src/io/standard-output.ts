import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';

const STDOUT = 1;

/** A file is written at once, and a failure is thrown. A pipe or terminal gives a promise, which rejects on failure. */
export function writeToStandardOutput(chunk: string | Uint8Array): Promise<void> | undefined {
  // Pipes and terminals are sockets. Node's stream for a file would not notice that a write was cut short.
  // A worker's stream is neither, and has no descriptor.
  if (process.stdout.fd === STDOUT && !(process.stdout instanceof Socket)) {
    writeFileSync(STDOUT, chunk);
    return undefined;
  }
  return new Promise((done, fail) => {
    process.stdout.write(chunk, (error) => {
      if (!error) return done();
      // The stream emits the same error next, which would end the process if nobody listened.
      process.stdout.once('error', () => {});
      fail(error);
    });
  });
}
