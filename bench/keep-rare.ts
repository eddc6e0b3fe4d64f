import { run as quality } from './quality.js';
import type { BenchOptions } from './support.js';

/** The quality benchmark with nothing withheld, which is what the TabDiff paper measures. */
export function run(options: BenchOptions) {
  return quality(options, ['--keep-rare']);
}
