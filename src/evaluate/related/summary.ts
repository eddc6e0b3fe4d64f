import { once } from '../../base/once.js';
import { countCodes } from '../../math/arrays.js';
import { argsort } from '../../math/sorting.js';
import { type CategoryFeature, type Feature, NO_LABEL, type NumberFeature } from '../../schema/feature.js';
import { ownerOf } from '../../schema/related/structure.js';
import { type ComparedTables, type FeatureTable, statesOf } from '../compared-tables.js';
import { changes, hasSiblings, withReferred } from './context.js';
import { compare, derivedNumbers, type Linked, type LinkedTable, lookUp, NO_ROW, type Side } from './linked-tables.js';

/** The commonest labels of a column each get their share of an owner's rows. */
const SHARE_LABELS = 8;
/** A summary is cut to this many columns, which bounds the cost of many or wide tables. */
const MOST_COLUMNS = 240;

/**
 * One row for each subject. A `brief` one says each thing once, as distances and record linkage need. A `full` one adds
 * spreads, extremes, shares and changes, from which a classifier can pick.
 */
export function compareSubjects(linked: Linked, detail: 'brief' | 'full'): ComparedTables | undefined {
  const { subject } = linked.structure;
  return compare(linked, subject, (side) => ({
    features: summaryOf(linked, side, subject, detail).slice(0, MOST_COLUMNS),
    people: side[subject].subjects,
  }));
}

/** A row's columns, and aggregates of all that it owns. The most telling come first. */
export function summaryOf(linked: Linked, side: Side, name: string, detail: 'brief' | 'full'): FeatureTable {
  const { structure } = linked;
  const tiers: Feature[][] = [
    [...(detail === 'full' ? withReferred(linked, side, name) : side[name].features)],
    [],
    [],
  ];
  for (const { name: child } of structure.tables.filter((table) => ownerOf(structure, table.name)?.table === name)) {
    const table = side[child];
    const groups = new Groups(table, side[name].rows);
    const [real, rows] = [linked.real, side].map((one) => rowsOf(linked)[detail](one)(child));
    const isOwn = (column: number) => column < table.features.length;
    tiers[0].push(derivedNumbers(`number of ${child}`, countCodes(table.owners, side[name].rows)));
    for (const [column, feature] of rows.entries()) {
      if (!hasSiblings(linked, child) || (isOwn(column) && isSteady(linked.real[child])(real[column]))) {
        tiers[1].push(lookUp(feature, groups.firstRows));
      } else if (feature.kind === 'number') {
        tiers[1].push(groups.mean(feature, `mean ${feature.name.replace(/^mean /, '')}`));
        if (detail === 'full' && isOwn(column)) tiers[2].push(...groups.spread(feature));
      } else if (detail === 'brief') tiers[1].push(groups.commonest(feature));
      else {
        tiers[1].push(groups.distinct(feature));
        tiers[2].push(...commonLabels(real[column]).map((code) => groups.share(feature, code)));
      }
    }
    if (detail === 'full' && hasSiblings(linked, child))
      tiers[2].push(...changes(table).flatMap((each) => groups.moves(each)));
  }
  return tiers.flat();
}

/** The summaries of owned tables are needed for each side, and the real ones again beside each. */
const rowsOf = once((linked: Linked) => {
  const cached = (detail: 'brief' | 'full') =>
    once((side: Side) => {
      const tables = new Map<string, FeatureTable>();
      return (name: string) => tables.getOrInsertComputed(name, () => summaryOf(linked, side, name, detail));
    });
  return { brief: cached('brief'), full: cached('full') };
});

const isSteady = once(({ previous }: LinkedTable) =>
  once((feature: Feature) => {
    const cells = feature.kind === 'number' ? feature.values : feature.codes;
    return previous.every((other, row) => other < 0 || Object.is(cells[row], cells[other]));
  }),
);

const commonLabels = once((feature: Feature): number[] => {
  const { codes, count } = statesOf(feature);
  const counts = countCodes(codes, count);
  const states = argsort(counts.map((rows) => -rows)).filter((state) => counts[state] > 0);
  return Array.from(states.subarray(0, SHARE_LABELS), (state) => state + NO_LABEL);
});

/** Aggregates of a table's rows, one for each owner. */
class Groups {
  readonly firstRows: Int32Array;

  constructor(
    private readonly table: LinkedTable,
    private readonly count: number,
  ) {
    this.firstRows = new Int32Array(count).fill(NO_ROW);
    for (const row of table.sequence) if (table.previous[row] < 0) this.firstRows[table.owners[row]] = row;
  }

  mean({ values }: Pick<NumberFeature, 'values'>, name: string): NumberFeature {
    const { owners } = this.table;
    const [totals, rows] = [new Float64Array(this.count), new Float64Array(this.count)];
    for (let row = 0; row < values.length; row++) {
      if (owners[row] < 0 || Number.isNaN(values[row])) continue;
      totals[owners[row]] += values[row];
      rows[owners[row]]++;
    }
    return derivedNumbers(
      name,
      totals.map((total, owner) => total / rows[owner]),
    );
  }

  spread(feature: NumberFeature): NumberFeature[] {
    const { owners } = this.table;
    const { name, values } = feature;
    const means = this.mean(feature, name).values;
    const [least, most] = [means.slice(), means.slice()];
    const deviations = values.map((value, row) =>
      owners[row] < 0 ? Number.NaN : Math.abs(value - means[owners[row]]),
    );
    for (let row = 0; row < values.length; row++) {
      if (values[row] < least[owners[row]]) least[owners[row]] = values[row];
      if (values[row] > most[owners[row]]) most[owners[row]] = values[row];
    }
    return [
      derivedNumbers(`least ${name}`, least),
      derivedNumbers(`greatest ${name}`, most),
      this.mean({ values: deviations }, `spread of ${name}`),
    ];
  }

  /** The name holds no label, which could be rare. */
  share({ name, codes }: CategoryFeature, code: number): NumberFeature {
    return this.mean({ values: new Float64Array(codes).map((own) => Number(own === code)) }, `shares of ${name}`);
  }

  /** How often a column changes from row to row, and by how much. */
  moves(change: Feature): NumberFeature[] {
    const sizes =
      change.kind === 'number'
        ? change.values.map(Math.abs)
        : new Float64Array(change.codes).map((code) => (code === NO_LABEL ? Number.NaN : code));
    const often = this.mean({ values: sizes.map(Math.sign) }, change.name);
    return change.kind === 'number' ? [often, this.mean({ values: sizes }, change.name)] : [often];
  }

  distinct(feature: CategoryFeature): NumberFeature {
    const labels = new Float64Array(this.count);
    this.tally(feature, (owner, _, rows) => {
      if (rows === 1) labels[owner]++;
    });
    return derivedNumbers(`different values of ${feature.name}`, labels);
  }

  /** Ties go to the earliest label, so that the order of the rows does not matter. */
  commonest(feature: CategoryFeature): CategoryFeature {
    const [codes, most] = [new Int32Array(this.count).fill(NO_LABEL), new Int32Array(this.count)];
    this.tally(feature, (owner, code, rows) => {
      if (rows > most[owner] || (rows === most[owner] && code < codes[owner]))
        [codes[owner], most[owner]] = [code, rows];
    });
    return { ...feature, name: `commonest ${feature.name}`, codes };
  }

  /** Visits each row with how many of its owner's rows so far have its label. */
  private tally(feature: CategoryFeature, visit: (owner: number, code: number, rows: number) => void): void {
    const { sequence, owners } = this.table;
    const { codes, count } = statesOf(feature);
    const [rows, lastOwner] = [new Int32Array(count), new Int32Array(count).fill(NO_ROW)];
    for (const row of sequence) {
      const [owner, state] = [owners[row], codes[row]];
      rows[state] = lastOwner[state] === owner ? rows[state] + 1 : 1;
      lastOwner[state] = owner;
      visit(owner, feature.codes[row], rows[state]);
    }
  }
}
