import { hash, randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { lstat, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** The temporary paths in use. They share one listener, since Node.js warns of more than ten. */
const unfinished = new Set<string>();

const WHOLE = { recursive: true, force: true };

/** A hidden name beside a target, under which a file or a folder waits until it is whole. */
export class Staging {
  readonly temporary: string;
  /** Shared by every attempt at this target. A hash, since the target's own name may be as long as a name can be. */
  private readonly prefix: string;
  private readonly started = Date.now();

  constructor(private readonly target: string) {
    this.prefix = `.synthloom-${hash('sha256', basename(target)).slice(0, 12)}-`;
    this.temporary = join(dirname(target), `${this.prefix}${randomBytes(6).toString('hex')}.tmp`);
    if (unfinished.size === 0) process.on('exit', removeUnfinished);
    unfinished.add(this.temporary);
  }

  async commit(): Promise<void> {
    await rename(this.temporary, this.target);
    this.release();
    // The output is in place, whether or not this may tidy up.
    await this.removeLeftovers().catch(() => {});
  }

  async abort(): Promise<void> {
    this.release();
    // The error that led here is the one to report.
    await rm(this.temporary, WHOLE).catch(() => {});
  }

  /** What attempts that were killed outright have left. One that has written since this began is still at work. */
  private async removeLeftovers(): Promise<void> {
    const folder = dirname(this.target);
    for (const name of (await readdir(folder)).filter((one) => one.startsWith(this.prefix))) {
      const path = join(folder, name);
      if (!unfinished.has(path) && (await lstat(path)).mtimeMs < this.started) await rm(path, WHOLE);
    }
  }

  private release(): void {
    unfinished.delete(this.temporary);
    if (unfinished.size === 0) process.off('exit', removeUnfinished);
  }
}

/** `process.exit`, as on Ctrl-C, skips the caller's `abort`. */
function removeUnfinished(): void {
  for (const temporary of unfinished) rmSync(temporary, WHOLE);
}
