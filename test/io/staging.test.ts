import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeTable } from '../../src/io/write.js';
import { writeTables } from '../../src/io/write-tables.js';
import { scratch } from './support.js';

const built = (module: string) => JSON.stringify(new URL(`../../dist/${module}.js`, import.meta.url).href);

/** Starts three outputs, and dies once each has a temporary file or folder. */
const KILLED = `
import { readdirSync } from 'node:fs';
import { writeTable } from ${built('io/write')};
import { writeTables } from ${built('io/write-tables')};
import { toDatabase } from ${built('table/database')};
const tables = toDatabase({ a: [{ x: 0 }], b: [{ y: 0 }] });
async function* endless(first) {
  yield first;
  await new Promise(() => {});
}
for (const name of ['one.csv', 'busy.csv']) writeTable(name, endless(tables.table('a')));
writeTables('several', endless(tables));
setInterval(() => readdirSync('.', { recursive: true }).length === 5 && process.kill(process.pid, 'SIGKILL'), 5);`;

test('a killed write shows nothing, and a retry clears what it left, but not what another writer is using', async () => {
  const folder = scratch('killed');
  mkdirSync(folder);
  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', KILLED], {
    cwd: folder,
    timeout: 60_000,
  });
  expect(String(stderr)).toBe('');
  const hidden = () => readdirSync(folder).filter((name) => name.startsWith('.'));
  expect(readdirSync(folder)).toEqual(Array(3).fill(expect.stringMatching(/^\./)));

  await writeTables(join(folder, 'several'), { a: [{ x: 1 }], b: [{ y: 2 }] });
  expect(readdirSync(join(folder, 'several'))).toEqual(['a.csv', 'b.csv']);
  expect(hidden()).toHaveLength(2);
  await writeTable(join(folder, 'one.csv'), [{ x: 1 }]);
  expect(readFileSync(join(folder, 'one.csv'), 'utf8')).toBe('x\n1\n');
  expect(hidden()).toHaveLength(1);

  const later = new Date(Date.now() + 600_000);
  utimesSync(join(folder, hidden()[0]), later, later);
  await writeTable(join(folder, 'busy.csv'), [{ x: 1 }]);
  expect(hidden()).toHaveLength(1);
});
