import { workerData } from 'node:worker_threads';
import { workInBackground } from '../base/background.js';
import { Table } from '../table/table.js';
import { fitTable } from './fit-table.js';
import type { FitJob } from './further-fits.js';

const { table, options } = workerData as FitJob;

await workInBackground(async (task) => {
  const model = await fitTable(new Table(table.columns, table.layout), { ...options, ...task }, true);
  return model.contents;
});
