import * as library from '../src/index.js';
import { indices } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import { withHoles } from './imputation.js';
import { type PageJob, timePage, timePython } from './speed-support.js';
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

interface OtherWays {
  readonly call?: () => Promise<unknown>;
  readonly page?: PageJob;
  readonly python?: string;
}

/**
 * Every job through the command, and the main ones through the library, the page and Python: on Adult, on 1,000 of its
 * rows, and on ten times as many rows sampled from its model.
 */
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
    const files = { real, synthetic, holes, holdout: test, model: modelPath };
    const job = async (name: string, args: (string | number)[], { call, page, python }: OtherWays = {}) => {
      const row = command(name, size, ...args, ...flags);
      if (call) row['library s'] = (await timed(call)).seconds;
      if (page) row['page s'] = await timePage(options, page);
      if (python) row['Python s'] = timePython(options, python, files);
      return row;
    };

    const table = await library.readTable(real);
    await job('inspect', ['inspect', real], {
      call: () => library.inspect(table, { threads: options.threads }),
      page: [{ real }],
      python: 'synthloom.inspect(real, **options)',
    });
    await job('fit --effort quick', ['fit', real, '-o', modelPath, '--effort', 'quick'], {
      call: () => library.fit(table, { ...task, effort: 'quick' }),
      python: 'synthloom.fit(real, effort="quick", seed=1, **options)',
    });
    await job('fit', ['fit', real, '-o', modelPath]);
    const model = await library.loadModel(modelPath);
    await job('sample', ['sample', modelPath, '-o', synthetic], {
      call: () => model.sample(task),
      page: [{ model: modelPath }, 'sample'],
      python: 'model.sample(**options)',
    });
    const where = ['age>=75', 'sex=Female', 'race=White'];
    await job('sample --where', ['sample', modelPath, '-o', scratch, ...where.flatMap((item) => ['--where', item])], {
      call: () => model.sample({ ...task, where }),
    });
    const [withGaps, drawn, holdout] = await Promise.all(
      [holes, synthetic, test].map((path) => library.readTable(path)),
    );
    await job('impute', ['impute', modelPath, holes, '-o', scratch], {
      call: () => model.impute(withGaps, task),
      page: [{ model: modelPath, holes }, 'impute'],
      python: 'model.impute(holes, **options)',
    });
    const { target } = info;
    const evaluation = await job('evaluate', ['evaluate', real, synthetic, '--holdout', test, '--target', target], {
      call: () => library.evaluate(table, drawn, { ...task, holdout, target }),
      page: [{ original: real, synthetic, holdout: test }, 'evaluate', { target }],
      python: `synthloom.evaluate(real, synthetic, holdout=holdout, target="${target}", **options)`,
    });
    evaluation['SDMetrics s'] = rival(options.torchPython, 'evaluate.py', folder, real, synthetic).seconds;
    await job('audit', ['audit', real, synthetic, '-o', scratch], {
      call: () => library.audit(table, drawn, task),
      python: 'synthloom.audit(real, synthetic, **options)',
    });
    const synth = ['synth', real, '-o', scratch, '--report', resultPath('report.html')];
    if (size !== 'large') {
      await job('synth --effort quick', [...synth, '--effort', 'quick'], {
        page: [{ real }, 'synth', { effort: 'quick' }],
        python: 'synthloom.synth(real, effort="quick", seed=1, **options)',
      });
      await job('synth', synth);
    }
    if (size === 'small') await job('compare', ['compare', real, '--models', 'tabdiff-binned,cart']);
    if (size === 'usual') await job('sample a million', ['sample', modelPath, '-n', 1e6, '-o', scratch]);
  }
  printTable(rows);
}
