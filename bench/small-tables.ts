import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readTable } from '../src/io/read.js';
import { writeTable } from '../src/io/write.js';
import { Random } from '../src/math/random.js';
import { Table } from '../src/table/table.js';
import {
  type BenchOptions,
  commonFlags,
  type Figures,
  judge,
  meanFigures,
  printTable,
  resultPath,
  timeCommand,
} from './support.js';

const PLAYERS = {
  file: 'baseball/players.csv.gz',
  numerical: ['birthYear', 'weight', 'height'],
  categorical: ['birthCountry', 'birthState', 'bats', 'throws'],
  target: 'weight',
};
const WEATHER = {
  file: 'beijing/raw.csv.gz',
  numerical: ['pm2.5', 'DEWP', 'TEMP', 'PRES', 'Iws', 'Is', 'Ir'],
  categorical: ['year', 'month', 'day', 'hour', 'cbwd'],
  target: 'pm2.5',
};
const TEAMS = {
  file: 'baseball/teams.csv.gz',
  numerical: ['yearID', 'Rank', 'G', 'W', 'L', 'R', 'RA', 'HR', 'ERA', 'attendance'],
  categorical: ['franchID', 'lgID', 'divID', 'DivWin', 'WSWin'],
  target: 'W',
};
const PATIENTS = {
  file: 'covid/covid.csv.gz',
  numerical: ['Days_hospital_to_outcome', 'Age'],
  categorical: [
    'is_dead',
    'Sex',
    'Ethnicity',
    'Region',
    'Fever',
    'Cough',
    'Sore_throat',
    'SPO2',
    'Cardiovascular',
    'Asthma',
    'Obesity',
    'Renal',
  ],
  target: 'is_dead',
};
const CASES = [
  { name: 'players', ...PLAYERS, rows: 300 },
  { name: 'players', ...PLAYERS, rows: 3000 },
  { name: 'weather', ...WEATHER, rows: 300 },
  { name: 'weather', ...WEATHER, rows: 3000 },
  { name: 'teams', ...TEAMS, rows: 600 },
  { name: 'covid', ...PATIENTS, rows: 1000 },
];
const TEST_ROWS = 1000;

/** The default generator on small real tables, averaged over random splits. All but covid have missing cells. */
export async function run(options: BenchOptions) {
  const folder = resultPath('small');
  mkdirSync(folder, { recursive: true });
  const [train, test, model, synthetic] = ['train.csv.gz', 'test.csv.gz', 'model.loom', 'out.csv'].map((name) =>
    join(folder, name),
  );
  const results = [];
  for (const { name, file, numerical, categorical, target, rows } of CASES) {
    if (options.tables && !options.tables.includes(name)) continue;
    const whole = await readTable(join(options.data, file));
    const table = new Table(
      [...numerical, ...categorical].map((column) => whole.column(column)),
      whole.layout,
    );
    const task = numerical.includes(target) ? 'regression' : 'binary';
    writeFileSync(join(folder, 'info.json'), JSON.stringify({ task, target, numerical, categorical }));
    const runs: Figures[] = [];
    for (let seed = 1; seed <= options.seeds; seed++) {
      const order = new Random(seed, 'split').choose(table.rowCount, rows + TEST_ROWS);
      await writeTable(train, table.take(order.subarray(0, rows)));
      await writeTable(test, table.take(order.subarray(rows)));
      const flags = ['--seed', seed, ...commonFlags(options)];
      const { seconds } = timeCommand('fit', train, '-o', model, '--effort', options.effort ?? 'standard', ...flags);
      timeCommand('sample', model, '-o', synthetic, ...flags);
      const { shape, trend, detection, mleGap, membership } = await judge(options, folder, synthetic);
      runs.push({ 'fit s': seconds, shape, trend, detection, mleGap, membership });
    }
    results.push({ table: name, rows, ...meanFigures(runs) });
  }
  printTable(results);
}
