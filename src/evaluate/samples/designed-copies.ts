import { firstEqualRows } from '../../schema/people/people.js';
import { type ComparedTables, type FeatureTable, takeRows } from '../compared-tables.js';
import type { Cloud, Clouds } from '../geometry/cloud.js';
import { hashRows } from '../geometry/hashes.js';
import { fitSpace } from '../geometry/space.js';
import type { MeasureOptions, Metric } from '../metric.js';
import { quoted } from '../problems/wording.js';
import { copiedShare, copiedShareOnLattice } from './authenticity.js';
import { designedColumns } from './design.js';
import { type Probe, probe } from './probe.js';

/**
 * Measures the copied share again where the real rows follow a design. Real rows that are left out then lie further from
 * the rest than any honest synthetic row, so only closeness in the other columns is evidence of copying.
 */
export async function copiedShareOfDesign(
  records: ComparedTables,
  clouds: Clouds,
  whole: Probe,
  options: MeasureOptions,
): Promise<{ metric: Metric; note: string } | undefined> {
  const oneEach = firstEqualRows([clouds.real.people.ids]).filter((first, row) => first === row);
  const designed = designedColumns(takeRows(records.real, oneEach));
  if (designed.size === 0) return undefined;
  const names = quoted(records.real.flatMap(({ name }, column) => (designed.has(column) ? name : [])));
  const finding = `The real rows are spread more evenly than chance in ${names}, as by design`;

  const rest = (side: FeatureTable) => side.filter((_, column) => !designed.has(column));
  if (designed.size < records.real.length) {
    const space = fitSpace(rest(records.real));
    const place = (cloud: Cloud, side: FeatureTable) => ({
      ...cloud,
      points: space(rest(side)),
      hashes: hashRows(rest(side)),
    });
    const others = {
      real: place(clouds.real, records.real),
      synthetic: place(clouds.synthetic, records.synthetic),
      holdout: clouds.holdout && records.holdout && place(clouds.holdout, records.holdout),
    };
    const metric = copiedShare(await probe(others, options));
    if (metric.value !== null) return { metric, note: `${finding}, so the copied share rests on the other columns.` };
  }
  return { metric: copiedShareOnLattice(whole), note: `${finding}, so the copied share counts only very close rows.` };
}
