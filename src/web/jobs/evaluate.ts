import { evaluate } from '../../api/evaluate.js';
import { readTable } from '../../io/read.js';
import { readTableOrTables, readTables } from '../../io/read-tables.js';
import { takesTables } from '../../io/write-tables.js';
import { describeRun } from '../../report/options.js';
import { Database } from '../../table/database.js';
import type { Outcome } from '../protocol.js';
import { agreedOn, readSlot, SCHEMA_FILE, writeSchema } from './inputs.js';
import type { Job } from './job.js';
import { deliver } from './outputs.js';
import { presentVerdict, REPORT_FILE } from './verdict.js';

/** Does what `synthloom evaluate` does. */
export async function check(job: Job<'evaluate', 'inspectOriginal'>): Promise<Outcome> {
  const { request, task, files } = job;
  const { reading, flags: chosen, schema, needsSchema } = agreedOn(job.earlier, files.original, request.rulesOff);
  job.forecast.plan(['read', 'measure']);
  const real = await readSlot(job, 'original', (path) => readTableOrTables(path, { ...task, ...reading }));
  const { tables, sheet, table, ...shared } = reading;
  const readAlike = async (path: string) =>
    real instanceof Database && (await takesTables(path))
      ? readTables(path, { ...task, ...shared, tables })
      : readTable(path, { ...task, ...shared, sheet, table });
  const synthetic = await readSlot(job, 'synthetic', readAlike);
  const holdout = files.holdout && (await readSlot(job, 'holdout', readAlike));

  const options = { ...chosen, target: request.target };
  const evaluation = await evaluate(real, synthetic, { ...task, ...options, holdout, ...(needsSchema && { schema }) });

  if (needsSchema) await writeSchema(schema);

  const schemaFile = needsSchema ? SCHEMA_FILE : undefined;
  const names = { real: files.original.name, synthetic: files.synthetic.name, holdout: files.holdout?.name };
  const flags = { holdout: names.holdout, report: REPORT_FILE, ...reading, schema: schemaFile, ...options };
  const verdict = await presentVerdict(evaluation, describeRun(names, flags));
  const command = { name: 'evaluate', inputs: [files.original, files.synthetic], flags };
  return { ...(await deliver({ report: REPORT_FILE, schema: schemaFile }, command)), verdict, previews: [] };
}
