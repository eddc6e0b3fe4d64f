import { clamp } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { ColumnDefinition, TableDefinition } from '../../table/catalogue.js';
import { DAY_MILLISECONDS, spellDuration, spellTimestamp } from '../../table/cell-times.js';
import { holds } from '../../table/cell-types.js';
import { entriesOf } from '../../table/entries.js';
import type { Expression } from '../../table/expression.js';
import { isJson, parseNested, spellNested } from '../../table/nested.js';
import type { Cell, Table } from '../../table/table.js';
import { cutTo } from '../kinds/replaced.js';
import { nameSays } from '../name-hints.js';
import { evaluate, numberIn, roundTo, type SqlScalar } from './declared-evaluate.js';
import { formOf, word } from './declared-forms.js';

const SAMPLED_ROWS = 5000;
const DAY_SECONDS = DAY_MILLISECONDS / 1000;
/** Made-up dates, as days since 1970: births from 1960 to 2000, and anything else from 2020 to 2025. */
const BIRTH_DAYS = { first: -3653, count: 14_610 };
const RECENT_DAYS = { first: 18_262, count: 1827 };
/** The years 1 to 9999. */
const ALL_DAYS = [-719_162, 2_932_897 - 1 / DAY_SECONDS] as const;

/** What a column's type allows. */
export class DeclaredColumn {
  readonly name: string;
  readonly isNumber: boolean;
  /** The least by which two values differ, for numbers and times. */
  readonly step: number;
  private readonly range: readonly [number, number];
  private readonly item?: DeclaredColumn;

  constructor(readonly definition: ColumnDefinition) {
    const { name, storage } = definition;
    const { type, scale = 0, item } = storage;
    this.name = name;
    this.isNumber = !['string', 'text', 'json'].includes(type);
    this.step =
      type === 'decimal' ? 10 ** -scale : type === 'float' ? 0.01 : /^time|duration/.test(type) ? 1 / DAY_SECONDS : 1;
    this.range = rangeOf(definition);
    this.item = item && new DeclaredColumn({ ...definition, storage: item, default: undefined });
  }

  /** The cell itself if the type holds it, else the nearest that it does. Nothing if none is near. */
  nearest(cell: string): string | undefined {
    const { storage, labels, form } = this.definition;
    const { type, length = Infinity, scale = 0 } = storage;
    if (type === 'json') return isJson(cell) ? this.nearestList(cell) : undefined;
    if (this.isNumber) {
      // A double cannot tell whether these fit, and stand-ins for them are made to.
      if (/^-?[1-9]\d{15,}$/.test(cell) && storage.most === undefined) return cell;
      const value = numberIn(cell);
      const isAsTyped =
        holds(type, cell) && !(type === 'decimal' && (cell.split('.')[1]?.length ?? 0) > Math.max(scale, 0));
      if (isAsTyped && value >= this.range[0] && value <= this.range[1]) return cell;
      return Number.isNaN(value) ? undefined : this.spell(value);
    }
    if (form === 'set')
      return cell.split(',').every((label) => label === '' || labels?.includes(label)) ? cell : undefined;
    if (labels) return labels.includes(cell) ? cell : undefined;
    if (form === undefined) return cutTo(cell, length);
    const isWhole = form === 'bit' ? cell.length === length : cell.length <= length;
    return isWhole && formOf(form)?.valid?.test(cell) ? cell : undefined;
  }

  /** A plausible value of the type. Nothing for a type that is not known. */
  makeUp(random: Random, row: number): string | undefined {
    const { name, storage, labels, form, default: fallback } = this.definition;
    const { type, length = Infinity } = storage;
    if (type === 'json') return this.item ? '[]' : '{}';
    if (labels) return labels[random.integer(labels.length)];
    if (form !== undefined) return formOf(form)?.make(random, row, this.definition);
    if (!this.isNumber) return cutTo(`${word(random)} ${word(random)}`, length);
    const usual =
      fallback?.value && !('apply' in fallback.value && /now|today/.test(fallback.value.apply))
        ? evaluate(fallback.value, () => null)
        : null;
    const days = nameSays(name, 'birth') ? BIRTH_DAYS : RECENT_DAYS;
    const workingHours = (8 + 10 * random.uniform()) / 24;
    const values: Record<string, number> = {
      boolean: random.integer(2),
      date: days.first + random.integer(days.count),
      timestamp: days.first + random.integer(days.count) + (days === BIRTH_DAYS ? 0 : workingHours),
      time: workingHours,
      duration: random.uniform() / 12,
    };
    const number = /year/i.test(name + this.definition.type)
      ? 2020 + random.integer(5)
      : 1 + random.uniform() * (Math.min(this.range[1], 100) - 1);
    return (usual === null ? undefined : this.spell(usual)) ?? this.spell(values[type] ?? number);
  }

  /** A value as a valid cell, if there is one near it. */
  spell(value: string | number): string | undefined {
    if (!this.isNumber) return this.nearest(String(value));
    const { type, scale = 0, zone } = this.definition.storage;
    const number = clamp(numberIn(value), ...this.range);
    if (!Number.isFinite(number)) return undefined;
    if (type === 'boolean') return String(number >= 0.5);
    if (type === 'integer') return String(BigInt(roundTo(number, 0)));
    if (type === 'decimal') return roundTo(number, scale).toFixed(Math.max(scale, 0));
    if (type === 'float') return String(Number(number.toPrecision(12)));
    const seconds = BigInt(Math.round(number * DAY_SECONDS));
    if (type === 'duration') return spellDuration(seconds, 's');
    const moment = spellTimestamp(seconds, 's');
    return type === 'date' ? moment.slice(0, 10) : type === 'time' ? moment.slice(11) : moment + (zone ? 'Z' : '');
  }

  valueOf(cell: Cell): SqlScalar {
    const isNumber =
      this.isNumber || (this.definition.storage.mixed !== undefined && cell !== null && holds('float', cell));
    return cell !== null && isNumber ? numberIn(cell) : cell;
  }

  /** Items that the type does not hold are left out. */
  private nearestList(cell: string): string | undefined {
    const { item } = this;
    if (!item) return cell;
    const isValid = (member: unknown): boolean => {
      if (member === null || item.definition.storage.type === 'json') return true;
      return Array.isArray(member) ? member.every(isValid) : item.nearest(String(member)) === String(member);
    };
    const list = parseNested(cell);
    if (!Array.isArray(list)) return undefined;
    return list.every(isValid) ? cell : spellNested(list.filter(isValid));
  }
}

/** Whether a table's rows break a condition, judged by an even sample of them. */
export function isBroken(condition: Expression, { columns = [] }: TableDefinition, table: Table): boolean {
  const readers = new Map(
    columns.map((definition) => {
      const [column, cells] = [new DeclaredColumn(definition), table.column(definition.name)];
      return [column.name, (row: number) => column.valueOf(entriesOf(cells).at(cells.codes[row]) ?? null)];
    }),
  );
  for (let row = 0; row < table.rowCount; row += Math.ceil(table.rowCount / SAMPLED_ROWS)) {
    if (evaluate(condition, (name) => readers.get(name)?.(row) ?? null) === 0) return true;
  }
  return false;
}

function rangeOf({ storage }: ColumnDefinition): readonly [number, number] {
  const { type, unsigned, bits = 64, precision = 38, scale = 0, most = 2 ** (bits - (unsigned ? 0 : 1)) } = storage;
  const within = (limit: number, step = 0) => [unsigned ? 0 : -limit - step, limit] as const;
  if (type === 'integer') return within(most, 1);
  if (type === 'decimal') return within(10 ** (precision - scale) - 10 ** -scale);
  if (type === 'date' || type === 'timestamp') return ALL_DAYS;
  if (type === 'time') return [0, 1 - 1 / DAY_SECONDS];
  return within(Infinity);
}

/** The same stream for the same cell, so that a stand-in becomes one label throughout. */
export function randomFor(column: DeclaredColumn, key: string | number): Random {
  return new Random('declared', column.name, key);
}
