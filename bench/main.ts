import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { BenchOptions } from './support.js';

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: text,
    judge: text,
    python: text,
    'torch-python': text,
    'language-model': text,
    threads: text,
    tables: text,
    models: text,
    effort: text,
    seeds: text,
  },
});

const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.ts') && file !== 'main.ts' && !file.endsWith('support.ts'))
  .map((file) => file.slice(0, -'.ts'.length));
const data = values.data ?? positionals.find((word) => !known.includes(word));
if (data === undefined) {
  console.error(`Usage: npm run bench -- [${known.join('|')}]... DATA_FOLDER [options]\nSee docs/benchmarks.md.`);
  process.exit(2);
}

const options: BenchOptions = {
  data,
  judge: values.judge ?? join(data, '..', 'judge', 'judge.py'),
  python: values.python ?? 'python3',
  torchPython: values['torch-python'] ?? values.python ?? 'python3',
  languageModel: values['language-model'],
  threads: values.threads ? Number(values.threads) : undefined,
  tables: values.tables?.split(','),
  models: values.models?.split(','),
  effort: values.effort as BenchOptions['effort'],
  seeds: Number(values.seeds ?? 1),
};
const chosen = positionals.filter((word) => known.includes(word));
for (const name of chosen.length > 0 ? chosen : ['quality', 'speed']) {
  console.log(`## ${name}\n`);
  await (await import(`./${name}.ts`)).run(options);
}
