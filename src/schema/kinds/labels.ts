import { InputError } from '../../base/errors.js';
import { once } from '../../base/once.js';
import { countCodes } from '../../math/arrays.js';
import { entriesOf } from '../../table/entries.js';
import { isBlank } from '../../table/missing.js';
import type { Storage } from '../../table/storage.js';
import type { Cell, Column } from '../../table/table.js';
import type { Codec, Condition } from '../codec.js';
import { type Allowed, type Labelled, NO_LABEL } from '../feature.js';

/** What every codec needs of its column's schema. */
export interface Spelled {
  readonly name: string;
  readonly storage: Storage;
  readonly missing: Cell;
  readonly otherMissing?: readonly string[];
  readonly answers?: readonly string[];
}

/** The codec of a column of labels. `respell` gives a cell as the real column spells it, or nothing if it is missing. */
export function labelCodec(column: Spelled, respell: (text: string) => string | undefined): Codec {
  const { name, storage, missing } = column;
  const labelOf = (cell: Cell) => (isBlank(cell) || cell === missing ? undefined : respell(cell));
  const fitted = once((labels: readonly string[]) => labelsWithin(labels, storage.length ?? Infinity));
  return {
    replaced: false,
    parse: (cells) => ({ kind: 'category', name, ...labelCells(cells, labelOf) }),
    format(feature) {
      if (feature?.kind !== 'category') throw new Error(`Column "${name}" needs a category feature.`);
      const codes = new Uint32Array(feature.codes.length);
      for (let row = 0; row < codes.length; row++) codes[row] = feature.codes[row] - NO_LABEL;
      return {
        name,
        storage,
        entries: [missing, ...(storage.length ? fitted(feature.labels) : feature.labels)],
        codes,
      };
    },
    allow: (conditions) =>
      allowAll(name, conditions, (condition) => {
        if ('value' in condition) {
          throw new InputError(
            'option',
            `Column "${name}" holds categories, which have no order, so "${condition.test}" does not apply. ` +
              'List the values that you want, or give the column the kind "integer" or "decimal" in a schema file.',
          );
        }
        if (!('values' in condition)) return { ...allowPresence(column, condition.test), ranges: [] };
        const labels = condition.values.map(labelOf);
        return { ...allowLabels(column, condition.test, labels), ranges: [] };
      }),
  };
}

/** Real labels fit their column, so one that is too long is a stand-in. Its end becomes a number. */
export function labelsWithin(labels: readonly string[], length: number): string[] {
  const taken = new Set(labels.map((label) => label.toLowerCase()));
  let count = 0;
  return labels.map((label) => {
    const characters = [...label];
    if (characters.length <= length) return label;
    for (;;) {
      const number = (++count).toString(length > 3 ? 10 : 36);
      const short = characters.slice(0, Math.max(length - number.length, 0)).join('') + number.slice(-length);
      if (taken.size < taken.add(short.toLowerCase()).size || number.length > length) return short;
    }
  });
}

/** Labels in order of first entry. Unused entries get none, so that a part of a table carries nothing of the rest. */
export function labelCells(column: Column, labelOf: (cell: Cell, entry: number) => string | undefined): Labelled {
  const entries = entriesOf(column);
  const used = countCodes(column.codes, entries.length);
  const places = new Map<string, number>();
  const entryCodes = new Int32Array(used.length).fill(NO_LABEL);
  for (let entry = 0; entry < used.length; entry++) {
    const label = used[entry] > 0 ? labelOf(entries.at(entry) ?? null, entry) : undefined;
    if (label === undefined) continue;
    entryCodes[entry] = places.get(label) ?? places.set(label, places.size).size - 1;
  }
  const codes = new Int32Array(column.codes.length);
  for (let row = 0; row < codes.length; row++) codes[row] = entryCodes[column.codes[row]];
  return { labels: [...places.keys()], codes };
}

export const EVERY_NUMBER: Allowed['ranges'] = [[Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]];

/** The cells that meet every condition. Conditions that no cell could meet are refused. */
export function allowAll(
  name: string,
  conditions: readonly Condition[],
  allowOne: (one: Condition) => Allowed,
): Allowed {
  const everything: Allowed = { ranges: EVERY_NUMBER, labels: { except: [] }, missing: true };
  const allowed = conditions.map(allowOne).reduce(intersect, everything);
  if (allowed.ranges.length === 0 && !allowed.missing && 'only' in allowed.labels && allowed.labels.only.length === 0) {
    throw new InputError(
      'option',
      `No value of column "${name}" can meet the conditions on it. Drop or widen one of them.`,
    );
  }
  return allowed;
}

export function allowPresence({ otherMissing = [] }: Spelled, test: 'missing' | 'present'): Allowed {
  return test === 'missing'
    ? { ranges: [], labels: { only: otherMissing }, missing: true }
    : { ranges: EVERY_NUMBER, labels: { except: otherMissing }, missing: false };
}

/** `undefined` in `listed` is the missing cell. As in SQL, a missing cell never meets `notIn`. */
export function allowLabels(
  { otherMissing = [] }: Spelled,
  test: 'in' | 'notIn',
  listed: readonly (string | undefined)[],
): Omit<Allowed, 'ranges'> {
  const labels = listed.filter((label) => label !== undefined);
  return test === 'in'
    ? { labels: { only: labels }, missing: listed.includes(undefined) }
    : { labels: { except: [...labels, ...otherMissing] }, missing: false };
}

export function allowsLabel({ labels }: Allowed, label: string): boolean {
  return 'only' in labels ? labels.only.includes(label) : !labels.except.includes(label);
}

export function intersect(a: Allowed, b: Allowed): Allowed {
  const ranges = a.ranges
    .flatMap(([low, high]) => b.ranges.map(([from, to]) => [Math.max(low, from), Math.min(high, to)] as const))
    .filter(([low, high]) => low <= high);
  const listed = [a.labels, b.labels].flatMap((labels) => ('only' in labels ? labels.only : labels.except));
  const labels =
    'only' in a.labels || 'only' in b.labels
      ? { only: [...new Set(listed)].filter((label) => allowsLabel(a, label) && allowsLabel(b, label)) }
      : { except: [...new Set(listed)] };
  return { ranges, labels, missing: a.missing && b.missing };
}
