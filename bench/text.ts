import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { readTable } from '../src/io/read.js';
import { type BenchOptions, commonFlags, printTable, resultPath, timeCommand } from './support.js';

const LABELS = ['sentiment', 'airline'];

/** How well the text of `complaints` is learned from scratch, and how fast. */
export async function run(options: BenchOptions) {
  const folder = join(options.data, 'complaints');
  const [model, synthetic] = ['loom', 'csv'].map((extension) => resultPath(`complaints.${extension}`));
  const rows = [];
  for (let seed = 1; seed <= options.seeds; seed++) {
    const flags = ['--seed', seed, ...commonFlags(options)];
    const recipe = ['--learn-text', 'text', '--effort', options.effort ?? 'standard'];
    const fit = timeCommand('fit', join(folder, 'train.csv.gz'), '-o', model, ...recipe, ...flags);
    const sample = timeCommand('sample', model, '-o', synthetic, ...flags);
    const { rowCount } = await readTable(synthetic);
    const speed = {
      'fit s': fit.seconds,
      'fit CPU s': fit.cpuSeconds,
      'texts/s': rowCount / sample.seconds,
      'texts/CPU s': rowCount / sample.cpuSeconds,
    };
    for (const label of LABELS) {
      const args = ['-B', join(dirname(options.judge), 'text.py'), folder, synthetic, 'text', label];
      rows.push({ seed, label, ...JSON.parse(execFileSync(options.python, args, { encoding: 'utf8' })), ...speed });
    }
  }
  printTable(rows);
}
