import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { posix } from 'node:path';

let cores: number | undefined;

/** The default number of threads. Node.js misses a CPU quota under cgroup 1, and one that is set on an enclosing group. */
export function usableCores(): number {
  cores ??= Math.min(availableParallelism(), Math.max(Math.floor(cpuQuota()), 1));
  return cores;
}

/** In cores: the least that the process's control group, or any round it, allows. */
export function cpuQuota(root = '/'): number {
  const read = (...path: string[]) => {
    const file = posix.join(root, ...path);
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  };
  const quotas = [...read('proc/self/cgroup').matchAll(/^\d+:(?:|(?:.*,)?cpu(?:,.*)?):(\/.*)$/gm)].flatMap(([, path]) =>
    path.split('/').flatMap((_, depth, names) => {
      const group = names.slice(0, depth + 1);
      const first = ['quota', 'period'].map((part) => read('sys/fs/cgroup/cpu', ...group, `cpu.cfs_${part}_us`));
      const second = read('sys/fs/cgroup', ...group, 'cpu.max').split(' ');
      return [first, second].map(([quota, period]) => Number(quota) / Number(period));
    }),
  );
  // No quota is spelled `max` or −1.
  return Math.min(...quotas.filter((quota) => quota > 0));
}
