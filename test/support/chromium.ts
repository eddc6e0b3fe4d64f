import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The system's Chromium. Tests that need it are skipped without one. */
export const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);
