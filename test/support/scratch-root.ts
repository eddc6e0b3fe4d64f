import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** One folder for all that a run's tests write, which is removed at its end. */
export function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'synthloom-'));
  project.provide('scratch', folder);
  return () => rmSync(folder, { recursive: true });
}
