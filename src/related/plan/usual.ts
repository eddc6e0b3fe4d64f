import type { Domain, Positions } from '../../encode/domain.js';
import { indices } from '../../math/arrays.js';
import { Crowd, kindsOf } from '../../schema/people/people.js';
import { mentions } from '../columns.js';
import type { Usual } from '../contents.js';
import type { RealTable } from './read.js';

/** A network learns the numbers of fewer labels by itself. */
const MANY_LABELS = 100;
/** The usual numbers must be those of this share of the rows, and of `times` as many as the commonest number is. */
const HELD = { share: 0.4, times: 2 };

/** Finds the numbers that nearly follow from one of many labels, as a list price does from a product. */
export function findUsual(
  { frame, people }: RealTable,
  features: readonly { domain: Domain; positions: Positions }[],
): Usual[] {
  const { schema, slow, balances, totals, time } = frame.plan;
  const computed = [slow, balances, totals, time?.column ?? [], schema.rules.filter(({ kind }) => kind === 'lookup')];
  const keys = features.filter(({ domain }) => domain.numberPieces === 0 && domain.pieces > MANY_LABELS);
  const groups = keys.map(({ positions }) => Map.groupBy(indices(frame.rowCount), (row) => Math.floor(positions[row])));

  return frame.fields.flatMap(({ name, isNumber }) => {
    const cells = frame.values.get(name);
    if (!cells || !isNumber || keys.length === 0 || mentions(computed, name)) return [];
    const commonest = (rows: Iterable<number>) =>
      Map.groupBy(rows, (row) => cells[row])
        .values()
        .reduce((most, same) => (same.length > most.length && typeof cells[same[0]] === 'number' ? same : most), []);
    const [best] = keys
      .map(({ domain }, key) => {
        const values = new Float64Array(domain.pieces).fill(Number.NaN);
        let held = 0;
        for (const piece of values.keys()) {
          const same = commonest(groups[key].get(piece) ?? []);
          if (!new Crowd(kindsOf(people)).reaches(same)) continue;
          values[piece] = Number(cells[same[0]]);
          held += same.length;
        }
        return { usual: { column: name, by: domain.data.name, values }, held };
      })
      .sort((a, b) => b.held - a.held);
    const isUsual =
      best.held >= HELD.share * frame.rowCount && best.held >= HELD.times * commonest(cells.keys()).length;
    return isUsual ? best.usual : [];
  });
}
