import { checkOptions } from '../base/options.js';
import { fitContents } from '../model/fit.js';
import { FIT_RULES, type FitOptions } from '../model/options.js';
import { type TableInput, toTable } from '../table/rows.js';
import { Model } from './model.js';

/** Learns a model of a table. */
export async function fit<Row = unknown>(input: TableInput<Row>, options: FitOptions = {}): Promise<Model<Row>> {
  checkOptions(options, FIT_RULES);
  return new Model(await fitContents(toTable(input), options));
}
