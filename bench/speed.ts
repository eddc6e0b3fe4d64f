import * as library from '../src/index.js';
import { indices } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import { withHoles } from './imputation.js';
import {
  type BenchOptions,
  commonFlags,
  dataSet,
  printTable,
  resultPath,
  rival,
  timeCommand,
  timed,
} from './support.js';

const SMALL_ROWS = 1000;

/** Every command and library call, on Adult, on 1,000 of its rows, and on ten times as many rows sampled from its model. */
export async function run(options: BenchOptions) {
  const { folder, train, test, info } = dataSet(options.data, 'adult');
  const flags = ['--seed', 1, ...commonFlags(options)];
  const task = { seed: 1, threads: options.threads };
  const adult = await library.readTable(train);
  const [usualModel, large, small] = ['usual.loom', 'large.csv', 'small.csv'].map(resultPath);
  await library.writeTable(small, adult.take(indices(SMALL_ROWS)));

  const rows: Record<string, unknown>[] = [];
  const command = (job: string, size: string, ...args: (string | number)[]) => {
    const { seconds, megabytes } = timeCommand(...args);
    const row: Record<string, unknown> = { job, size, 'command s': seconds, 'peak MB': megabytes };
    rows.push(row);
    console.error(JSON.stringify(row));
    return row;
  };
  command('--help', '', '--help');

  for (const [size, real] of Object.entries({ usual: train, small, large })) {
    if (options.tables && !options.tables.includes(size) && size !== 'usual') continue;
    if (size === 'large') timeCommand('sample', usualModel, '-n', 10 * adult.rowCount, '-o', large, ...flags);
    const [modelPath, synthetic, holes, scratch] = ['loom', 'out.csv', 'holes.csv', 'scratch.csv'].map((end) =>
      resultPath(`${size}.${end}`),
    );
    await library.writeTable(holes, withHoles(await library.readTable(real), 0.2, new Random(1)));
    const job = async (name: string, args: (string | number)[], call?: () => Promise<unknown>) => {
      const row = command(name, size, ...args, ...flags);
      if (call) row['library s'] = (await timed(call)).seconds;
      return row;
    };

    const table = await library.readTable(real);
    await job('inspect', ['inspect', real], () => library.inspect(table, { threads: options.threads }));
    await job('fit --effort quick', ['fit', real, '-o', modelPath, '--effort', 'quick'], () =>
      library.fit(table, { ...task, effort: 'quick' }),
    );
    await job('fit', ['fit', real, '-o', modelPath]);
    const model = await library.loadModel(modelPath);
    await job('sample', ['sample', modelPath, '-o', synthetic], () => model.sample(task));
    const where = ['age>=75', 'sex=Female', 'race=White'];
    await job(
      'sample --where',
      ['sample', modelPath, '-o', scratch, ...where.flatMap((item) => ['--where', item])],
      () => model.sample({ ...task, where }),
    );
    const [withGaps, drawn, holdout] = await Promise.all(
      [holes, synthetic, test].map((path) => library.readTable(path)),
    );
    await job('impute', ['impute', modelPath, holes, '-o', scratch], () => model.impute(withGaps, task));
    const { target } = info;
    const evaluation = await job('evaluate', ['evaluate', real, synthetic, '--holdout', test, '--target', target], () =>
      library.evaluate(table, drawn, { ...task, holdout, target }),
    );
    evaluation['SDMetrics s'] = rival(options.torchPython, 'evaluate.py', folder, real, synthetic).seconds;
    await job('audit', ['audit', real, synthetic, '-o', scratch], () => library.audit(table, drawn, task));
    if (size !== 'large') await job('synth', ['synth', real, '-o', scratch, '--report', resultPath('report.html')]);
    if (size === 'small') await job('compare', ['compare', real, '--models', 'tabdiff-binned,cart']);
    if (size === 'usual') await job('sample a million', ['sample', modelPath, '-n', 1e6, '-o', scratch]);
  }
  printTable(rows);
}
