import { join } from 'node:path';
import { unmeasured } from '../src/evaluate/metric.js';
import { textProblems } from '../src/evaluate/problems/texts.js';
import { Reader } from '../src/evaluate/reader.js';
import type { Measurements } from '../src/evaluate/result.js';
import { measureTexts } from '../src/evaluate/text/measure.js';
import { readTable } from '../src/io/read.js';
import { Random } from '../src/math/random.js';
import { toTable } from '../src/table/rows.js';
import { notes, type Style, withCopies, wordPairChain } from '../test/evaluate/text-tables.js';
import { type BenchOptions, printTable } from './support.js';

type Rows = { ward: string; note: string }[];
/** Real rows, as many honest ones, and a fifth as many held-out ones. */
type Parts = readonly [real: Rows, honest: Rows, holdout: Rows];

const SPLITS = [
  { rows: 200, count: 12 },
  { rows: 1000, count: 4 },
  { rows: 4000, count: 2 },
];
const COPIED_ROWS = 2000;
const COPIED_SHARES = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];

/** How often the verdict condemns honest text, and how few copies it catches. `seeds` chooses another set of splits. */
export async function run({ data, seeds }: BenchOptions): Promise<void> {
  const table = await readTable(join(data, 'complaints', 'train.csv.gz'));
  const [wards, texts] = ['sentiment', 'text'].map((name) => {
    const { entries, codes } = table.column(name);
    return Array.from(codes, (code) => entries[code] ?? '');
  });
  const complaints = (rows: number, seed: number): Parts => {
    const all = Array.from(new Random('texts', seed).choose(texts.length), (row) => ({
      ward: wards[row],
      note: texts[row],
    }));
    return [all.slice(0, rows), all.slice(rows, 2 * rows), all.slice(2 * rows, 2.2 * rows)];
  };
  const simulated =
    (style: Style, bland = false) =>
    (rows: number, seed: number): Parts => [
      notes(rows, 3 * seed, style),
      notes(rows, 3 * seed + 1, style, bland),
      notes(rows / 5, 3 * seed + 2, style),
    ];
  const chained = (rows: number, seed: number): Parts => {
    const [real, honest, holdout] = complaints(rows, seed);
    const write = wordPairChain(
      real.map(({ note }) => note),
      new Random('chain', seed),
      5,
    );
    return [real, honest.map((row) => ({ ...row, note: write() })), holdout];
  };
  const sources = {
    Complaints: complaints,
    'Complaints, a chain of common words': chained,
    Prose: simulated('prose'),
    'Prose, a bland writer': simulated('prose', true),
    Chinese: simulated('chinese'),
    'A form': simulated('form'),
    'A form, a bland writer': simulated('form', true),
  };

  const lines = [];
  for (const [name, draw] of Object.entries(sources)) {
    const line = { Text: name, Splits: 0, 'Said to leak': 0, 'Weak sign': 0, 'Other problem': 0 };
    for (const { rows, count } of SPLITS) {
      for (let split = 0; split < count; split++) {
        const [real, honest, holdout] = draw(rows, 1000 * seeds + line.Splits++);
        const problems = await problemsOf(real, honest, split % 2 ? holdout : undefined);
        const leak = problems.find(({ aspect }) => aspect === 'privacy');
        if (leak) console.log(`- ${name}, ${rows} rows: ${leak.summary}`);
        if (leak) line[leak.grade === 'poor' ? 'Said to leak' : 'Weak sign']++;
        else if (problems.length > 0) line['Other problem']++;
      }
    }
    const parts = draw(COPIED_ROWS, seeds);
    lines.push({ ...line, 'Copies caught': await fewestCaught(parts) });
  }
  printTable(lines);
}

/** Without a holdout, which only adds tests. */
async function fewestCaught([real, honest]: Parts): Promise<string> {
  for (const share of COPIED_SHARES) {
    const problems = await problemsOf(real, withCopies(honest, real, share * real.length), undefined, 20);
    if (problems.some(({ aspect, grade }) => aspect === 'privacy' && grade === 'poor')) return `${100 * share}%`;
  }
  return 'none';
}

async function problemsOf(real: Rows, synthetic: Rows, holdout: Rows | undefined, sampleLimit?: number) {
  const reader = await Reader.learn(toTable(real), { schema: { columns: [{ name: 'note', kind: 'text' }] } });
  const heldOut = holdout && reader.read(toTable(holdout), 'holdout');
  const readings = [reader.real, reader.read(toTable(synthetic), 'synthetic'), heldOut] as const;
  const { details } = await measureTexts([{ reader, readings }], { seed: 0, sampleLimit });
  return textProblems({ ...details, metrics: { detectionAuc: unmeasured('') } } as Measurements);
}
