import { InputError } from '../../base/errors.js';
import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { ModelContents } from '../../model/contents.js';
import type { RowOptions } from '../../sampling/blocks.js';
import type { Condition } from '../../schema/codec.js';
import { joinedRows, joinHistories, levelName } from '../../schema/related/histories-split.js';
import { Database } from '../../table/database.js';
import { Table } from '../../table/table.js';
import { sampleRelated } from '../sample.js';
import { distinctColumns, GAP, type HistoryContents } from './contents.js';
import { Population } from './population.js';

/** Rows that are wanted from one population. */
export interface Demand {
  /** Conditions on people, under which they are drawn. */
  readonly where: readonly Condition[];
  readonly classes: readonly RowClass[];
}

export interface RowClass {
  /** Which of a table's rows belong to it. */
  select(table: Table): Uint32Array;
  /** How many such rows a person has on average. */
  readonly rowsEach: number;
  readonly rows: number;
}

/** Each round of topping up costs as much as a history is long, so a few more are drawn than are expected to do. */
const SPARE = { share: 0.03, deviations: 3 };
const MOST_ROUNDS = 50;

/** Draws people, and numbers them on from one draw to the next. */
export class PeopleSource {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly contents: ModelContents,
    private readonly histories: HistoryContents,
    private readonly options: RowOptions,
    private readonly random: Random,
  ) {}

  /** Draws until every class has its rows, and keeps exactly those. */
  async meet({ where, classes }: Demand, onRows?: (rows: number) => Promise<void>): Promise<Population> {
    const { found } = this.histories;
    const parts = classes.map((): Population[] => []);
    const held = classes.map(() => 0);
    const peopleFor = (place: number) => (classes[place].rows - held[place]) / classes[place].rowsEach;
    const stillNeeded = () => Math.max(...classes.map((_, place) => peopleFor(place)));
    // The class that needs most people sets their number, and the others' rows are thinned out.
    const keptShares = classes.map((_, place) => Math.min(1, ((1 + SPARE.share) * peopleFor(place)) / stillNeeded()));
    let round = 0;
    const more = () => {
      const needed = stillNeeded();
      if (needed <= 0) return 0;
      if (++round > MOST_ROUNDS) throw new InputError('option', 'Hardly any synthetic row meets `where`. Loosen it.');
      return Math.ceil(needed + SPARE.deviations * Math.sqrt(needed) + round ** 2);
    };
    for await (const part of this.draw(Math.max(Math.round(stillNeeded()), 1), where, more)) {
      for (const [place, { select }] of classes.entries()) {
        const rows = select(part.table).filter(
          () => keptShares[place] === 1 || this.random.uniform() < keptShares[place],
        );
        parts[place].push(rows.length === part.rowCount ? part : part.take(rows).compact());
        held[place] += rows.length;
      }
      await onRows?.(classes.reduce((total, { rows }, place) => total + Math.min(rows, held[place]), 0));
      if (stillNeeded() <= 0) break;
    }
    return Population.concat(
      classes.map(({ rows }, place) => {
        const all = Population.concat(parts[place]);
        return all.take(all.choose(indices(all.rowCount), rows, levelName(found, 1), this.random));
      }),
    );
  }

  /** So many people and then any `more`, a part at a time, joined into the table's columns. */
  async *draw(subjects: number, where: readonly Condition[], more?: () => number): AsyncGenerator<Population> {
    const { found, gaps, related } = this.histories;
    const { signal, threads, device, independent, settings } = this.options;
    const columns = distinctColumns(this.contents.schema);
    const flags = gaps.map((name) => ({ name: GAP.columnFor(name), missing: '' }));
    const request = { subjects, more, where, seed: this.random.bits(), independent, settings, signal, threads, device };
    // A shared table serves all the parts after it, until another takes its place.
    const latest = new Map<string, Table>();
    const starts = new Map<string, number>();
    for await (const part of sampleRelated(related, request)) {
      for (const [name, table] of part.tables) {
        const start = this.counts.get(name) ?? 0;
        latest.set(name, table);
        starts.set(name, start);
        this.counts.set(name, start + table.rowCount);
      }
      const database = new Database(latest);
      const joined = joinedRows(database, found);
      const units = joined.entries().map(([name, rows]) => {
        const start = starts.get(name) ?? 0;
        return [name, rows.map((row) => (row < 0 ? -1 : start + row))] as const;
      });
      const table = joinHistories(database, found, [...columns, ...flags], joined);
      yield new Population(this.withGaps(table), new Map(units));
    }
  }

  /** Empties the steady cells that the last columns say are gaps, and leaves those columns out. */
  private withGaps(table: Table): Table {
    const columns = distinctColumns(this.contents.schema).map(({ name, missing }, place) => {
      const column = table.columns[place];
      if (!this.histories.gaps.includes(name)) return column;
      const flags = table.cells(GAP.columnFor(name));
      const { storage, entries } = column;
      const codes = column.codes.map((code, row) => (flags[row] === GAP.yes ? entries.length : code));
      return { name, storage, entries: [...entries, missing], codes };
    });
    return new Table(columns);
  }
}
