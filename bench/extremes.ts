import { writeTable } from '../src/io/write.js';
import { Random } from '../src/math/random.js';
import { type BenchOptions, commonFlags, printTable, resultPath, timeCommand } from './support.js';

/** Fits and samples simulated tables at the edge of what people bring. */
export async function run(options: BenchOptions) {
  const random = new Random(1);
  const tables = {
    '50,000 categories': Array.from({ length: 400_000 }, (_, row) => {
      const item = row % 50_000;
      return {
        product: `K${item.toString(36)}`,
        price: Math.round(item / 100 + 20 * random.normal()),
        shop: 'abc'[random.integer(3)],
      };
    }),
    '1,000 columns': Array.from({ length: 2000 }, () => {
      const factors = random.normals(10);
      const cell = (column: number) => {
        const value = factors[column % 10] + random.normal();
        return column % 4 === 0 ? 'ab'[Number(value > 0)] : value.toFixed(2);
      };
      return Object.fromEntries(Array.from({ length: 1000 }, (_, column) => [`x${column}`, cell(column)]));
    }),
  };
  const rows = [];
  for (const [name, table] of Object.entries(tables)) {
    const [real, model, synthetic] = ['csv', 'loom', 'out.csv'].map((end) => resultPath(`extreme.${end}`));
    await writeTable(real, table);
    const fit = timeCommand('fit', real, '-o', model, '--seed', 1, ...commonFlags(options));
    const sample = timeCommand('sample', model, '-o', synthetic, '--seed', 1, ...commonFlags(options));
    rows.push({
      table: name,
      rows: table.length,
      'fit s': fit.seconds,
      'fit MB': fit.megabytes,
      'sample s': sample.seconds,
      'sample MB': sample.megabytes,
    });
  }
  printTable(rows);
}
