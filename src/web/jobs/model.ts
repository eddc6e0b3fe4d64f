// What can be done with a saved model.
import { DatabaseModel } from '../../api/database-model.js';
import { loadEitherModel } from '../../api/load-model.js';
import { InputError } from '../../base/errors.js';
import type { DomainData } from '../../encode/domain.js';
import { readTable } from '../../io/read.js';
import { checkTableFormat } from '../../io/write.js';
import type { Schema } from '../../schema/schema.js';
import { mapCells } from '../../table/cell-types.js';
import type { Table } from '../../table/table.js';
import type { ModelSummary, Outcome, Preview } from '../protocol.js';
import { readSlot, whereOf } from './inputs.js';
import type { Job } from './job.js';
import { deliver, newSeed, outputName, RowWriter } from './outputs.js';
import { outlineOf } from './understand.js';

export async function summarise(job: Job<'open'>): Promise<ModelSummary> {
  const model = await readSlot(job, 'model', loadEitherModel);
  if (!(model instanceof DatabaseModel)) {
    const { rows, ledger } = model.contents;
    return { size: rows, tables: 1, epsilon: ledger?.epsilon, columns: outlines(model.contents) };
  }
  const { subject } = model.structure;
  const [people] = model.contents.tables.filter(({ name }) => name === subject);
  const columns = outlines(people).filter(({ name }) => people.header.some((column) => column.name === name));
  return { size: people.rows, subject, tables: model.names.length, columns };
}

function outlines({ schema, domains }: { schema: Schema; domains: readonly DomainData[] }) {
  return schema.columns.map((column) => {
    const labels = domains.find(({ name }) => name === column.name)?.labels;
    return outlineOf(
      column,
      labels?.filter((label) => label !== null),
    );
  });
}

/** Does what `synthloom sample` does. */
export async function sample(job: Job<'sample', 'open'>): Promise<Outcome> {
  const { request, task, forecast, files } = job;
  forecast.plan(['read', 'write']);
  const model = await readSlot(job, 'model', loadEitherModel);
  const options = { rows: request.rows, where: whereOf(request.conditions), seed: newSeed() };
  // A workbook or a database holds several tables, and in other formats they are a folder.
  const format =
    model instanceof DatabaseModel && !['xlsx', 'sqlite'].includes(request.format) ? request.format : undefined;
  const output = format ? 'synthetic' : `synthetic.${request.format}`;
  const writer = new RowWriter(output, task);
  forecast.enter('write');
  if (model instanceof DatabaseModel) await writer.writeSeveral(model.sampleBlocks({ ...task, ...options }), format);
  else {
    checkTableFormat(output, request.rows ?? model.contents.rows);
    await writer.writeOne(model.sampleBlocks({ ...task, ...options }));
  }
  const command = { name: 'sample', inputs: [files.model], flags: { output, format, ...options } };
  return { ...(await deliver({ table: output }, command)), previews: writer.previews };
}

/** Does what `synthloom impute` does. */
export async function impute(job: Job<'impute', 'open'>): Promise<Outcome> {
  const { request, task, forecast, files } = job;
  forecast.plan(['read', 'write']);
  const model = await readSlot(job, 'model', loadEitherModel);
  if (model instanceof DatabaseModel) throw new InputError('model', 'A model of related tables fills no cells.');
  const table = await readSlot(job, 'holes', (path) => readTable(path, { ...task, ...request.reading }));
  const options = { bestGuess: request.bestGuess || undefined, seed: newSeed() };
  forecast.enter('write');
  const filled = await model.impute(table, { ...task, ...options });
  const output = outputName(files.holes, 'filled');
  const writer = new RowWriter(output, task);
  await writer.writeOne(filled, request.reading.table);
  const flags = { output, ...request.reading, ...options };
  return {
    ...(await deliver({ table: output }, { name: 'impute', inputs: [files.model, files.holes], flags })),
    previews: writer.previews.map((preview) => ({ ...preview, filled: changes(table, filled, preview.rows.length) })),
  };
}

function changes(before: Table, after: Table, shownRows: number): Preview['filled'] {
  const places = Array.from({ length: shownRows }, (): number[] => []);
  let cells = 0;
  for (const place of before.columns.keys()) {
    const [old, now] = [before, after].map((table) => mapCells(table.columns[place], (cell) => cell));
    for (let row = 0; row < old.length; row++) {
      if (old[row] === now[row]) continue;
      cells++;
      places[row]?.push(place);
    }
  }
  return { places, cells };
}
