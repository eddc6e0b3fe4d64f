import { REMEMBERED_ROWS } from '../../encode/training.js';
import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { Column } from '../../table/table.js';
import { siblingOf } from '../echoes.js';
import type { Frame } from '../frame.js';
import { RECURS, recursName } from '../moves.js';
import { cellsOf } from './parents.js';

/** Stand-ins are spelled anew for each row. This brings back those that are to come again, as a payee's account does. */
export function repeatStandIns(frame: Frame, random: Random): void {
  const { echoes, recurring, time } = frame.plan;
  const learned = frame.fields
    .filter(({ name, codec }) => !codec.replaced && name !== time?.column)
    .flatMap(({ name }) => (frame.values.has(name) ? [frame.values.get(name) ?? []] : []));
  // One draw for each row breaks ties, so that a name and its address come from the same earlier row.
  const luck = random.uniforms(recurring.length > 0 ? frame.rowCount : 0);

  for (const { name, codec } of frame.fields) {
    const echo = echoes.findIndex(({ pairs }) => pairs.some(({ own }) => own === name));
    if (!codec.replaced || (echo < 0 && !recurring.includes(name))) continue;
    const cells = [...frame.comparable(name)];
    const theirs = echoes[echo]?.pairs.find(({ own }) => own === name)?.theirs;
    const source = theirs === undefined ? undefined : siblingOf(frame, echo);
    const echoed = source === frame ? cells : (source?.comparable(theirs ?? name) ?? []);
    const flags = recurring.includes(name) ? cellsOf(frame, recursName(name)) : [];
    for (let row = 0; row < cells.length; row++) {
      if (cells[row] === null) continue;
      const earlier = flags[row] === RECURS.yes ? mostAlike(row) : undefined;
      cells[row] = echoed[frame.echoed[echo]?.[row]] ?? cells[earlier ?? row];
    }
    const column = frame.columns.get(name) as Column;
    const entries = cells.map((cell, row) => (cell === null ? column.entries[column.codes[row]] : String(cell)));
    frame.columns.set(name, { ...column, entries, codes: indices(cells.length) });

    function mostAlike(row: number): number | undefined {
      let [best, most]: [number[], number] = [[], 0];
      for (let earlier = row - Math.min(frame.places[row], REMEMBERED_ROWS); earlier < row; earlier++) {
        if (cells[earlier] === null) continue;
        const agreeing = learned.filter((values) => values[earlier] === values[row]).length;
        if (agreeing > most) [best, most] = [[], agreeing];
        if (agreeing === most) best.push(earlier);
      }
      return best[Math.floor(luck[row] * best.length)];
    }
  }
}
