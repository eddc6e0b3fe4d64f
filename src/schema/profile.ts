import { countCodes } from '../math/arrays.js';
import { distinctCodes, indexEntries } from '../table/distinct.js';
import { type Entries, entriesOf } from '../table/entries.js';
import { isMissingSpelling } from '../table/missing.js';
import type { Column } from '../table/table.js';
import { COMMON_PEOPLE } from './feature.js';
import { Crowd, kindsOf, type Owners, type People, peoplePerCode } from './people/people.js';

/** One distinct cell of a column. */
export interface DistinctValue {
  readonly text: string;
  /** The rows that it stands for: its own, and in a sample also those of the values left out. */
  readonly rows: number;
  /** A row of each of some people who hold it: enough to tell whether a group of values is common. */
  readonly holders: readonly number[];
}

/** Values that have something in common, and that enough people hold for it to be written into a schema. */
export interface Group<Key, Item> {
  readonly key: Key;
  readonly items: Item[];
  readonly rows: number;
}

/** Tells what is common from what only a few people hold. */
export class Census {
  /** `enough` people make a thing common. */
  constructor(
    private readonly enough = COMMON_PEOPLE,
    /** Without them, each holder is a person. */
    private readonly kinds?: readonly Owners[],
  ) {}

  /** Whether enough different people hold at least one of the values. */
  isCommon(values: readonly DistinctValue[]): boolean {
    const crowd = new Crowd(this.kinds, this.enough);
    return values.some(({ holders }) => crowd.reaches(holders));
  }

  /** The common groups of values with equal keys, largest first. Values without a key are left out. */
  groups<Key, Item extends DistinctValue>(
    items: readonly Item[],
    keyOf: (item: Item) => Key | undefined,
  ): Group<Key, Item>[] {
    const byKey = new Map<Key, Item[]>();
    for (const item of items) {
      const key = keyOf(item);
      if (key !== undefined && !byKey.get(key)?.push(item)) byKey.set(key, [item]);
    }
    return [...byKey]
      .filter(([, members]) => this.isCommon(members))
      .map(([key, members]) => ({ key, items: members, rows: rowsOf(members) }))
      .sort((a, b) => b.rows - a.rows || (String(a.key) < String(b.key) ? -1 : 1));
  }

  /** The key of the largest common group. */
  usual<Key, Item extends DistinctValue>(
    items: readonly Item[],
    keyOf: (item: Item) => Key | undefined,
  ): Key | undefined {
    return this.groups(items, keyOf)[0]?.key;
  }
}

/** What inference sees of a column: its frequent values and a sample of the others. */
export class Profile extends Census {
  /** Values other than missing ones. */
  readonly values: DistinctValue[] = [];
  /** The spellings of missing values, `null` aside. */
  readonly absent: DistinctValue[] = [];
  /** `null`, if the column has it. */
  readonly nulls: DistinctValue[] = [];
  /** An estimate of how many distinct values the whole column has. */
  readonly distinct: number = 0;
  readonly entries: Entries;
  /** See `distinctCodes`. */
  readonly codes: Uint32Array;
  private knownUniqueness?: number;

  constructor(
    readonly column: Column,
    readonly people: People,
    sampleSize: number,
    enough = COMMON_PEOPLE,
  ) {
    super(enough, kindsOf(people));
    const entries = entriesOf(column);
    this.entries = entries;
    const { hashes } = indexEntries(entries);
    this.codes = distinctCodes(column);
    const counts = countCodes(this.codes, entries.length);
    const stride = strideFor(counts, sampleSize);
    const holders: number[][] = [];
    const openSlots = new Int32Array(entries.length).fill(-1);
    for (let entry = 0; entry < entries.length; entry++) {
      // Choosing by hash makes the sample independent of row order and of changes to other cells.
      if (counts[entry] * 2 ** 32 <= hashes[entry] * stride) continue;
      const text = entries.at(entry) ?? null;
      openSlots[entry] = holders.push([]) - 1;
      const value = { text: text ?? '', rows: Math.max(counts[entry], stride), holders: holders[openSlots[entry]] };
      if (text === null) this.nulls.push(value);
      else if (isMissingSpelling(text)) this.absent.push(value);
      else {
        this.values.push(value);
        this.distinct += value.rows / counts[entry];
      }
    }
    const kinds = kindsOf(people);
    const crowds = holders.map(() => new Crowd(kinds, enough));
    for (let row = 0; row < this.codes.length; row++) {
      const slot = openSlots[this.codes[row]];
      if (slot < 0 || !crowds[slot].add(row)) continue;
      holders[slot].push(row);
      if (crowds[slot].isEnough) openSlots[this.codes[row]] = -1;
    }
  }

  /** The share of the rows with a value whose value passes the test. */
  share(test: (text: string) => boolean): number {
    return rowsOf(this.values.filter((value) => test(value.text))) / (rowsOf(this.values) || 1);
  }

  /** The same among a hundred or so of the values, which is enough to tell what sort of text a column holds. */
  roughShare(test: (text: string) => boolean): number {
    const step = Math.ceil(this.values.length / 100);
    const least = rowsOf(this.values) / 100;
    let [passed, all] = [0, 0];
    this.values.forEach(({ text, rows }, index) => {
      const weight = rows > least ? rows : index % step === 0 ? rows * step : 0;
      all += weight;
      if (weight > 0 && test(text)) passed += weight;
    });
    return passed / (all || 1);
  }

  /** Distinct values per holding: 1 where no two people share a value, and near 0 for a plain category. */
  get uniqueness(): number {
    this.knownUniqueness ??= this.measureUniqueness();
    return this.knownUniqueness;
  }

  private measureUniqueness(): number {
    const counts = peoplePerCode(this.codes, this.entries.length, this.people);
    let distinct = 0;
    let holdings = 0;
    for (let entry = 0; entry < counts.length; entry++) {
      if (counts[entry] === 0 || (counts[entry] > 1 && isMissingSpelling(this.entries.at(entry) ?? null))) continue;
      distinct++;
      holdings += counts[entry];
    }
    return distinct / (holdings || 1);
  }
}

export function rowsOf(values: readonly DistinctValue[]): number {
  return values.reduce((total, value) => total + value.rows, 0);
}

/** Values with this many rows are all kept, and the others in proportion, which leaves about `size` of them. */
function strideFor(counts: Float64Array, size: number): number {
  let stride = Number.POSITIVE_INFINITY;
  for (let round = 0; round < 3; round++) {
    let used = 0;
    let lightRows = 0;
    for (let entry = 0; entry < counts.length; entry++) {
      if (counts[entry] > 0) used++;
      if (counts[entry] < stride) lightRows += counts[entry];
    }
    if (used <= size) return 1;
    stride = Math.max(1, lightRows / size);
  }
  // A power of two does not move when a cell changes.
  return 2 ** Math.round(Math.log2(stride));
}
