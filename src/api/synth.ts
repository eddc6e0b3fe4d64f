import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkOptions, type OptionRules, pickOptions } from '../base/options.js';
import type { Evaluation } from '../evaluate/result.js';
import { generatorNamed } from '../generators/registry.js';
import { freshSeed, Random } from '../math/random.js';
import { FIT_RULES, type FitOptions } from '../model/options.js';
import { OUTSIDE_GUARANTEE, refuseAuditIfPrivate } from '../model/private/options.js';
import { describeTable, LEAST_ROWS } from '../model/understand.js';
import { conditionsOf } from '../sampling/blocks.js';
import { SAMPLE_RULES, type SampleOptions } from '../sampling/sample.js';
import { kindOf } from '../schema/kinds/index.js';
import { peopleOf, splitByPerson } from '../schema/people/people.js';
import type { SchemaInput } from '../schema/schema.js';
import { type TableInput, toTable } from '../table/rows.js';
import { Table } from '../table/table.js';
import { fit } from './fit.js';
import { collect, type Model } from './model.js';
import { onceEach } from './notes.js';

export interface SynthOptions extends FitOptions, Omit<SampleOptions, 'audit' | 'real'> {
  /** Replaces rows that fail an audit against the real table. */
  readonly audit?: boolean;
  /** The column that the evaluation tries to predict. */
  readonly target?: string;
}

export interface Synthesis {
  readonly model: Model;
  readonly evaluation: Evaluation;
}

const { real: _, ...SAMPLING_RULES } = SAMPLE_RULES;
const SYNTH_RULES: OptionRules<SynthOptions> = {
  ...FIT_RULES,
  ...SAMPLING_RULES,
  audit: z.boolean(),
  target: z.string(),
};

const HELD_OUT = { share: 0.15, mostRows: 3000 };
const EVALUATED_ROWS = 100_000;

/** Fits a model, samples from it and evaluates the result against real rows that were held back. */
export async function synth(real: TableInput, options: SynthOptions = {}): Promise<Synthesis & { synthetic: Table }> {
  let blocks: Table[] = [];
  const synthesis = await synthInto(real, options, async (stream) => {
    blocks = await collect(stream);
  });
  return { ...synthesis, synthetic: Table.concat(blocks) };
}

/** `synth` for any number of rows: `consume` gets them a block at a time, before the evaluation starts. */
export async function synthInto(
  real: TableInput,
  options: SynthOptions,
  consume: (blocks: AsyncIterable<Table>) => Promise<void>,
): Promise<Synthesis> {
  checkOptions(options, SYNTH_RULES);
  const { seed = freshSeed(), target, signal, onProgress, threads, device } = options;
  const onNote = onceEach(options.onNote);
  const task = { signal, onProgress, onNote, threads, device };
  const given = toTable(real);
  const where = conditionsOf(options.where, given.names);
  const balanced = typeof options.balance === 'object' ? options.balance.column : options.balance;
  // A misspelt column is refused now, not after fitting.
  for (const name of [target, balanced, ...where.map(({ column }) => column)]) {
    if (name !== undefined) given.column(name);
  }
  const isPrivate = options.epsilon !== undefined;
  refuseAuditIfPrivate(isPrivate, options.audit);
  // Under a guarantee, nothing may be inferred from the rows, and one more row must not change which others are fitted.
  const { table, schema } = isPrivate
    ? { table: given, schema: options.schema }
    : await describeTable(given, { ...options, onNote });
  const { training, holdout } = isPrivate
    ? { training: table, holdout: undefined }
    : holdBack(table, schema, new Random(seed, 'holdout'));
  const model = await fit(training, { ...pickOptions(options, FIT_RULES), onNote, schema, seed });
  if (model.schema.columns.every((column) => kindOf(column).replaced)) {
    throw new InputError(
      'table',
      'Every column holds identifiers, names or free text, so there is nothing to learn. Set kinds with `schema`.',
    );
  }

  const rows = options.rows ?? (isPrivate ? model.contents.rows : table.rowCount);
  const enough = Math.min(training.rowCount, EVALUATED_ROWS);
  const { samplingSettings = [] } = await generatorNamed(model.contents.generator.name);
  const sampling = {
    ...pickOptions(options, SAMPLE_RULES),
    settings: Object.fromEntries(
      Object.entries(options.settings ?? {}).filter(([key]) => samplingSettings.includes(key)),
    ),
    seed: options.seed,
    rows,
    real: isPrivate ? undefined : training,
    audit: options.audit ? training : undefined,
  };
  const isPlain = where.length === 0 && balanced === undefined && !options.shard;
  const seen: Table[] = [];
  await consume(
    (async function* () {
      let kept = 0;
      for await (const block of model.sampleBlocks(sampling)) {
        if (isPlain && kept < enough) seen.push(block);
        kept += block.rowCount;
        yield block;
      }
    })(),
  );

  // Rows drawn under conditions are meant to differ from the real table, and a handful would tell nothing.
  const judgesOutput = seen.length > 0 && rows >= Math.min(enough, 1000);
  if (!judgesOutput) onNote?.('The evaluation is of a plain sample from the same model, not of the rows asked for.');
  const synthetic = judgesOutput
    ? Table.concat(seen)
    : await model.sample({ ...task, seed, rows: enough, real: training });
  const { evaluate } = await import('./evaluate.js');
  const quietly = { ...task, onNote: undefined };
  const evaluation = await evaluate(training, synthetic, { ...quietly, holdout, target, schema: model.schema });
  if (isPrivate) onNote?.(OUTSIDE_GUARANTEE);
  return {
    model,
    evaluation: isPrivate ? { ...evaluation, notes: [OUTSIDE_GUARANTEE, ...evaluation.notes] } : evaluation,
  };
}

function holdBack(table: Table, schema: SchemaInput = {}, random: Random): { training: Table; holdout?: Table } {
  const rows = Math.min(Math.floor(HELD_OUT.share * table.rowCount), HELD_OUT.mostRows);
  if (rows < LEAST_ROWS / 2) return { training: table };
  const { kept, heldOut } = splitByPerson(peopleOf(table, schema), rows, random);
  if (kept.length < LEAST_ROWS || heldOut.length === 0) return { training: table };
  return { training: table.take(kept), holdout: table.take(heldOut) };
}
