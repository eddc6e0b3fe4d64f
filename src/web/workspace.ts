import { lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { fileError } from '../io/paths.js';

const PREFIX = 'synthloom-ui-';
/** With the six characters that `mkdtemp` adds. */
const OWN_NAME = new RegExp(`^${PREFIX}[A-Za-z0-9]{6}$`);

/** A temporary folder that only this user can enter, for uploads and results. */
export class Workspace {
  private readonly root: string;
  private readonly lock: DatabaseSync;
  private folders = 0;

  /** Also removes what a crashed server left behind. */
  constructor() {
    try {
      removeAbandoned();
      this.root = mkdtempSync(join(tmpdir(), PREFIX));
    } catch (error) {
      throw fileError(error, 'write', tmpdir());
    }
    this.lock = lockOf(this.root);
  }

  /** A new, empty folder, with a number that no other has had. */
  newFolder(): { id: number; path: string } {
    const id = ++this.folders;
    const path = join(this.root, String(id));
    mkdirSync(path);
    return { id, path };
  }

  remove(): void {
    if (this.lock.isOpen) this.lock.close();
    removeFolder(this.root);
  }
}

/** Windows holds on to a file for a moment after its process has ended. */
export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}

/**
 * SQLite's lock is the one that Node.js can take on every system. It ends with its process however that ends, whereas
 * a process id is given out again after a power cut.
 */
function lockOf(folder: string): DatabaseSync {
  const lock = new DatabaseSync(join(folder, 'lock'));
  try {
    lock.exec('BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    throw error;
  }
}

function removeAbandoned(): void {
  for (const name of readdirSync(tmpdir()).filter((each) => OWN_NAME.test(each))) {
    const path = join(tmpdir(), name);
    try {
      const stats = lstatSync(path);
      if (!stats.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
      lockOf(path).close();
    } catch {
      // Its server is still running, or has just removed it.
      continue;
    }
    removeFolder(path);
  }
}
