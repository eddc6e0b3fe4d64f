import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { cpuQuota } from '../../src/base/cores.js';

const first = (group, quota) => ({
  [`sys/fs/cgroup/cpu/${group}/cpu.cfs_quota_us`]: `${quota}\n`,
  [`sys/fs/cgroup/cpu/${group}/cpu.cfs_period_us`]: '100000\n',
});

test.each([
  ['no control groups', undefined, {}, Number.POSITIVE_INFINITY],
  [
    'no quota',
    '1:cpu:/\n0::/\n',
    { ...first('', -1), 'sys/fs/cgroup/cpu.max': 'max 100000\n' },
    Number.POSITIVE_INFINITY,
  ],
  ['a container under cgroup 2', '0::/\n', { 'sys/fs/cgroup/cpu.max': '250000 100000\n' }, 2.5],
  ['an enclosing group', '0::/job/step\n', { 'sys/fs/cgroup/job/cpu.max': '50000 100000\n' }, 0.5],
  ['a container under cgroup 1', '5:cpuset:/x\n4:cpu,cpuacct:/docker/ab12\n', first('', 300_000), 3],
  [
    'a group under cgroup 1',
    '2:cpuacct:/other\n1:cpu:/job\n',
    { ...first('job', 200_000), ...first('other', 1000) },
    2,
  ],
])('the CPU quota with %s', (_, groups, files, cores) => {
  const root = mkdtempSync(join(tmpdir(), 'cores-'));
  for (const [path, text] of Object.entries({ ...files, ...(groups && { 'proc/self/cgroup': groups }) })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  expect(cpuQuota(root)).toBe(cores);
});
