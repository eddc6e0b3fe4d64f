import { MOST_CROSS_FITTED } from '../../api/holdouts.js';
import { inspectModel } from '../../api/inspect.js';
import { synthInto } from '../../api/synth.js';
import { DEFAULT_MODEL } from '../../generators/registry.js';
import { readTableOrTables } from '../../io/read-tables.js';
import { checkTableFormat } from '../../io/write.js';
import { describeRun } from '../../report/options.js';
import { conditionsOf } from '../../sampling/blocks.js';
import { codecFor } from '../../schema/kinds/index.js';
import type { Schema } from '../../schema/schema.js';
import { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import type { Outcome, Step } from '../protocol.js';
import { agreedOn, readSlot, SCHEMA_FILE, tableCorrections, whereOf, writeSchema } from './inputs.js';
import type { Job } from './job.js';
import { deliver, newSeed, outputName, RowWriter } from './outputs.js';
import { presentVerdict, REPORT_FILE } from './verdict.js';

const MODEL_FILE = 'model.loom';

type SynthJob = Job<'synth', 'inspect'>;

/** Does what `synthloom synth` does. As there, a leak gives the report, but neither the table nor the model. */
export async function synthesise(job: SynthJob): Promise<Outcome> {
  const { request, task, forecast, files } = job;
  const { rows, target, effort, epsilon } = request;
  const isPrivate = epsilon !== undefined;
  const { reading, flags: understanding, schema, needsSchema } = isPrivate ? agreedInPrivate(job) : agreed(job);
  // The noise of a guarantee comes from no seed.
  const seed = isPrivate ? undefined : newSeed();
  const languageModel = understanding.learnText && job.settings.languageModel;
  const options = {
    ...understanding,
    languageModel,
    rows,
    where: whereOf(request.conditions),
    target,
    effort,
    epsilon,
    seed,
  };
  const schemaAs = <Value>(value: Value) => needsSchema && { [isPrivate ? 'publicSchema' : 'schema']: value };
  const output = outputName(files.real, 'synthetic', job.earlier.output.subject !== undefined);

  await checkConditions(job);
  planSteps(job);
  const real = await readSlot(job, 'real', (path) =>
    readTableOrTables(path, { ...task, ...reading, sampleSeed: seed }),
  );
  if (!(real instanceof Database)) checkTableFormat(output, rows ?? real.rowCount);
  const writer = new RowWriter(output, task);
  const all = { ...task, ...options, ...schemaAs(schema) };
  const { model, evaluation, leaks } = await synthInto(real, all, async (blocks, finding) => {
    if (finding.leaks) return;
    // Under a guarantee the rows are written before they are measured.
    if (!isPrivate) forecast.enter('write');
    await (real instanceof Database
      ? writer.writeSeveral(blocks as AsyncIterable<Database>)
      : writer.writeOne(blocks as AsyncIterable<Table>, reading.table));
  });
  if (!leaks) await model.save(MODEL_FILE);
  // A schema that was made from the rows without noise would be outside the guarantee.
  await writeSchema(schema ?? inspectModel(model).schema);

  const flags = { output, report: REPORT_FILE, save: MODEL_FILE, ...reading, ...schemaAs(SCHEMA_FILE), ...options };
  const run = describeRun({ real: files.real.name, synthetic: leaks ? undefined : output }, flags, DEFAULT_MODEL);
  const verdict = await presentVerdict(evaluation, run);
  const released = leaks ? {} : { table: output, model: MODEL_FILE };
  const written = { ...released, report: REPORT_FILE, schema: SCHEMA_FILE };
  return {
    ...(await deliver(written, { name: 'synth', inputs: [files.real], flags })),
    verdict,
    previews: writer.previews,
  };
}

function agreed({ earlier, files, request }: SynthJob) {
  return agreedOn(earlier, files.real, request.rulesOff);
}

/**
 * Under a guarantee, only what the user has said of the columns is known. The people that they were shown are named
 * too, since otherwise each row would be protected, and not each person.
 */
function agreedInPrivate(job: SynthJob) {
  const { reading, flags } = agreed(job);
  const schema = tableCorrections({ columns: job.earlier.request.columns });
  return {
    reading,
    flags: { ...flags, entity: job.earlier.output.entity, public: undefined, learnText: undefined },
    schema,
    needsSchema: Boolean(schema),
  };
}

/** The library reads a condition's value only once it has a model, which is a long wait to hear of a typing error. */
async function checkConditions({ request, earlier }: SynthJob): Promise<void> {
  const { schema, subject = '' } = earlier.output;
  const { columns = [] } = (('tables' in schema ? schema.tables?.[subject] : schema) as Partial<Schema>) ?? {};
  for (const condition of request.conditions) {
    const column = columns.find(({ name }) => name === condition.column);
    if (column) (await codecFor(column)).allow(conditionsOf(whereOf([condition]), [column.name]));
  }
}

/** Small tables are fitted again for the privacy attacks: one table twice, and related ones once. */
function planSteps({ forecast, request, earlier }: SynthJob): void {
  const { tables, subject, size } = earlier.output;
  const texts = earlier.request.columns.filter(({ use }) => use === 'learnText' && request.epsilon === undefined);
  const learned = tables.filter(({ role }) => role !== 'codes' && role !== 'kept').length + texts.length;
  const isSmall = size <= (subject === undefined ? MOST_CROSS_FITTED.rows : MOST_CROSS_FITTED.subjects);
  const attack: Step[] = isSmall && request.epsilon === undefined ? ['attack'] : [];
  forecast.plan(['read', 'learn', ...attack, 'measure', 'write'], {
    learn: learned,
    attack: (subject === undefined ? 2 : 1) * learned,
  });
}
