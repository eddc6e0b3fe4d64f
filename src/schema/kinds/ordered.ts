import { InputError } from '../../base/errors.js';
import { take } from '../../math/arrays.js';
import { entriesOf, type SpanReader, scanEntries } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Cell, Column } from '../../table/table.js';
import type { Codec, Condition } from '../codec.js';
import { type Allowed, NO_LABEL, type NumberFeature, type Precision } from '../feature.js';
import { allowAll, allowLabels, allowPresence, labelCells, type Spelled } from './labels.js';

/** How the cells of a column map to numbers. */
export interface Scale {
  /** What a cell is, for messages: `a number`. */
  readonly noun: string;
  readonly precision: Precision;
  /** NaN for a word. */
  read(text: string): number;
  /** Quicker than `read`, and NaN for the cells that it leaves to it. */
  readonly readPlain?: SpanReader;
  /** Reads a value in a condition, where that differs from reading a cell. A day among timestamps is a span. */
  span?(text: string): readonly [first: number, last: number];
  write(value: number, row: number): string;
  /** True where `write` depends on the row. */
  readonly byRow?: boolean;
  /** The closest value that `write` can spell, at or beyond (if `strict`, beyond) a bound in the given direction. */
  inside(bound: number, direction: 1 | -1, strict: boolean): number;
}

/** Past this many distinct values in a block, looking each one up costs more than spelling it again. */
const REMEMBERED_VALUES = 2048;

/** The codec of numbers, dates and times. Cells that the scale cannot read are words. */
export function orderedCodec(column: Spelled, scale: Scale): Codec {
  const read = (cell: Cell) => (cell === null || cell === column.missing ? Number.NaN : scale.read(cell));
  // A missing cell may be spelled as a number, such as -1.
  const readPlain = Number.isNaN(scale.read(column.missing ?? '')) ? scale.readPlain : undefined;
  return {
    replaced: false,
    parse(cells) {
      const entries = entriesOf(cells);
      const numbers = new Float64Array(entries.length);
      if (readPlain) scanEntries(entries, numbers, readPlain);
      let hasWords = false;
      for (let entry = 0; entry < numbers.length; entry++) {
        if (readPlain && !Number.isNaN(numbers[entry])) continue;
        const cell = entries.at(entry) ?? null;
        numbers[entry] = read(cell);
        hasWords ||= Number.isNaN(numbers[entry]) && wordOf(column, cell) !== undefined;
      }
      const { name } = column;
      const feature = { kind: 'number', name, values: take(numbers, cells.codes), precision: scale.precision } as const;
      if (!hasWords) return feature;
      const words = labelCells(cells, (cell, entry) =>
        Number.isNaN(numbers[entry]) ? wordOf(column, cell) : undefined,
      );
      return words.labels.length > 0 ? { ...feature, words } : feature;
    },
    format(feature, block) {
      if (feature?.kind !== 'number') throw new Error(`Column "${column.name}" needs a number feature.`);
      return spell(column, scale, feature, block.firstRow);
    },
    allow: (conditions) => allowAll(column.name, conditions, (condition) => allowOne(column, scale, condition)),
  };
}

function wordOf({ missing, otherMissing, answers }: Spelled, cell: Cell): string | undefined {
  if (cell === null || cell === missing) return undefined;
  return isMissingSpelling(cell) && !otherMissing?.includes(cell) && !answers?.includes(cell) ? undefined : cell;
}

function spell({ name, storage, missing }: Spelled, scale: Scale, feature: NumberFeature, firstRow: number): Column {
  const { values, words } = feature;
  const entries: Cell[] = [missing, ...(words?.labels ?? [])];
  const codes = new Uint32Array(values.length);
  const remembered = new Map<number, number>();
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!Number.isFinite(value)) {
      codes[row] = words ? words.codes[row] - NO_LABEL : 0;
      continue;
    }
    let code = remembered.get(value);
    if (code === undefined) {
      code = entries.push(scale.write(value, firstRow + row)) - 1;
      if (!scale.byRow && remembered.size < REMEMBERED_VALUES) remembered.set(value, code);
    }
    codes[row] = code;
  }
  return { name, storage, entries, codes };
}

function allowOne(column: Spelled, scale: Scale, condition: Condition): Allowed {
  const spanOf = (text: string) => scale.span?.(text) ?? ([scale.read(text), scale.read(text)] as const);
  const above = (bound: number, strict: boolean) => scale.inside(bound, 1, strict);
  const below = (bound: number, strict: boolean) => scale.inside(bound, -1, strict);
  if ('value' in condition) {
    const [first, last] = spanOf(condition.value);
    if (Number.isNaN(first)) {
      throw new InputError(
        'option',
        `Column "${column.name}" cannot be compared with "${condition.value}", which is not ${scale.noun}.`,
      );
    }
    const strict = !condition.test.endsWith('=');
    const range = condition.test.startsWith('>')
      ? ([above(strict ? last : first, strict), Number.POSITIVE_INFINITY] as const)
      : ([Number.NEGATIVE_INFINITY, below(strict ? first : last, strict)] as const);
    return { ranges: [range], labels: { only: [] }, missing: false };
  }
  if (!('values' in condition)) return allowPresence(column, condition.test);

  const isWord = (text: string) => text === column.missing || Number.isNaN(spanOf(text)[0]);
  const words = condition.values.filter(isWord).map((text) => wordOf(column, text));
  const spans = condition.values
    .filter((text) => !isWord(text))
    .map(spanOf)
    .sort((a, b) => a[0] - b[0])
    .filter((span, i, sorted) => i === 0 || span[0] > sorted[i - 1][1]);
  const ranges: Allowed['ranges'] =
    condition.test === 'in'
      ? spans.map(([first, last]) => [above(first, false), below(last, false)])
      : [...spans, undefined].map((span, i) => [
          i === 0 ? Number.NEGATIVE_INFINITY : above(spans[i - 1][1], true),
          span ? below(span[0], true) : Number.POSITIVE_INFINITY,
        ]);
  return { ranges, ...allowLabels(column, condition.test, words) };
}
