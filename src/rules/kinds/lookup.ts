import type { Random } from '../../math/random.js';
import { countAtMost, sortedNumbers } from '../../math/sorting.js';
import type { Allowed } from '../../schema/feature.js';
import type { SingleLookup } from '../../schema/rule.js';
import type { Field } from '../fields.js';
import type { RepairColumn } from '../repair-column.js';
import type { RepairContext, RepairStep, Resolver, RuleSolver } from '../solver.js';
import { allowOnly, type CellValue, compareValues, featureOf, tester } from '../values.js';
import { dependenceStep } from './dependence.js';

export function lookupSolver(rule: SingleLookup, { field, refuse }: Resolver): RuleSolver {
  const [column, from] = [field(rule.column), field(rule.from)];
  const replaced = [column, from].find(({ codec }) => codec.replaced);
  if (replaced) throw refuse(`"${replaced.name}" is replaced by stand-ins`);
  if (rule.part && !from.isDate) throw refuse(`"${from.name}" is not a date`);
  if (!rule.pairs?.length) throw refuse('it lists no "pairs", and the table has none that five people hold');
  if (rule.pairs.some((pair) => pair.length !== 2)) throw refuse('each of its "pairs" needs two values');
  if (rule.derived && (!rule.oneToOne || rule.part)) throw refuse('"derived" needs "oneToOne" and no "part"');
  const table = new LookupTable(rule, column, from);
  const model = rule.derived && column.model ? featureOf(column.model, table.values) : undefined;
  return {
    rule,
    members: [column, from],
    derive:
      model &&
      ((keys) =>
        featureOf(
          model,
          keys.map((key) => table.valueFor(key) ?? null),
        )),
    narrow: ([allowed]) => (rule.part ? [] : [undefined, table.keysWithin(allowed)]),
    bind: ([cells, keys], context) => lookupStep(table, cells, keys, context),
  };
}

/** Whether a made-up `Other …` would fit among these values. */
export function isWorded(values: readonly CellValue[]): boolean {
  return values.some((value) => typeof value === 'string' && /\p{L}/u.test(value));
}

/** A part of a date as a number. Weekdays count from 1 for Monday. */
export function datePart(part: NonNullable<SingleLookup['part']>, days: number): number {
  const date = new Date(Math.round(days * 86_400_000));
  if (part === 'year') return date.getUTCFullYear();
  if (part === 'month') return date.getUTCMonth() + 1;
  if (part === 'weekday') return date.getUTCDay() || 7;
  return part === 'day' ? date.getUTCDate() : date.getUTCHours();
}

export class LookupTable {
  readonly pairs: Map<CellValue, CellValue>;
  readonly keysOf = new Map<CellValue, CellValue[]>();
  /** Every value that a key can have, and the place of each. */
  readonly values: CellValue[];
  private readonly places: Map<CellValue, number>;
  private readonly numbers: Float64Array;

  constructor(
    readonly rule: SingleLookup,
    private readonly column: Field,
    private readonly from: Field,
  ) {
    const texts = rule.pairs ?? [];
    const keys = rule.part ? texts.map(([key]) => Number(key)) : from.read(texts.map(([key]) => key));
    const values = column.read(texts.map(([, value]) => value));
    this.pairs = new Map(keys.map((key, i) => [key, values[i]]));
    for (const [key, value] of this.pairs) {
      if (!this.keysOf.has(value)) this.keysOf.set(value, []);
      this.keysOf.get(value)?.push(key);
    }
    this.values = [...new Set([...values, ...column.read(rule.others ?? [])])];
    this.places = new Map(this.values.map((value, place) => [value, place]));
    this.numbers = sortedNumbers(keys.filter((key) => typeof key === 'number'));
  }

  /** The same key always gives the same value, listed or not. */
  valueFor(cell: CellValue): CellValue | undefined {
    if (this.from.isBlank(cell)) return undefined;
    const { part, oneToOne } = this.rule;
    const key = part && typeof cell === 'number' ? datePart(part, cell * this.from.unit) : cell;
    const listed = this.pairs.get(key);
    if (listed !== undefined) return listed;
    if (typeof key === 'string' && this.from.isNumber) return undefined;
    if (oneToOne && !this.column.isNumber && isWorded(this.values)) return `Other ${key}`;
    return typeof key === 'number' ? this.between(key) : this.values[serialOf(String(key)) % this.values.length];
  }

  /** A stand-in like the given one that goes with a value, if the value is one that stand-ins can have. */
  standInFor(standIn: string, value: CellValue): string | undefined {
    const place = this.places.get(value);
    if (place === undefined || this.rule.oneToOne) return undefined;
    const label = withSerial(standIn, place, this.values.length, (candidate) => this.pairs.has(candidate));
    return this.valueFor(label) === value ? label : undefined;
  }

  /** The keys that can go with the allowed values. */
  keysWithin(allowed: Allowed): Allowed | undefined {
    const allows = tester(allowed);
    const keys = (areAllowed: boolean) =>
      [...this.pairs.keys()].filter((key) => allows(this.valueFor(key) ?? null) === areAllowed);
    const barred = keys(false);
    const { derived } = this.rule;
    const missing = !derived || allowed.missing;
    if (!derived && (allowed.missing || this.from.isNumber)) return undefined;
    const takesStandIns = !derived || (!this.column.isNumber && 'except' in allowed.labels);
    if (barred.length === 0 || (takesStandIns && !this.from.isNumber)) {
      return { ranges: [[-Infinity, Infinity]], labels: { except: barred.map(String) }, missing };
    }
    return { ...allowOnly(keys(true)), missing };
  }

  private between(key: number): CellValue | undefined {
    const above = countAtMost(this.numbers, key);
    const [low, high] = [this.numbers[above - 1] ?? this.numbers[0], this.numbers[above] ?? this.numbers.at(-1)];
    const [first, second] = [this.pairs.get(low), this.pairs.get(high)];
    if (this.rule.interpolate && low < high && typeof first === 'number' && typeof second === 'number') {
      return this.column.round(first + ((second - first) * (key - low)) / (high - low));
    }
    return key - low <= high - key ? first : second;
  }
}

function lookupStep(
  table: LookupTable,
  column: RepairColumn,
  key: RepairColumn,
  { random }: RepairContext,
): RepairStep {
  const { pairs, keysOf, rule } = table;
  const isUnlisted = (cell: CellValue) => cell !== null && !rule.part && !pairs.has(cell);
  // A known key that the pairs lack goes with whatever another row of the block has for it.
  const seen = new Map<CellValue, CellValue>();
  for (let row = 0; row < key.values.length; row++) {
    if (!key.fixed[row] || column.isBlank(row) || !isUnlisted(key.values[row])) continue;
    if (column.fixed[row] || !seen.has(key.values[row])) seen.set(key.values[row], column.values[row]);
  }
  const valueFor = (cell: CellValue) => (rule.interpolate ? undefined : seen.get(cell)) ?? table.valueFor(cell);
  const keysFor = (value: CellValue) => (rule.part ? [] : (keysOf.get(value) ?? []));
  const step = dependenceStep(column, key, { valueFor, keysFor }, random);
  const keyNear = rule.part ? undefined : nearKeys(pairs, { keys: key.drawn, values: column.drawn }, random);
  const betterKey = (row: number) => {
    const [cell, wanted] = [key.values[row], column.values[row]];
    if (typeof cell === 'string' && isUnlisted(cell) && !column.fixed[row]) return table.standInFor(cell, wanted);
    return key.moves === 0 ? keyNear?.(cell, wanted) : undefined;
  };
  return {
    holds: step.holds,
    deduce(row) {
      if (key.fixed[row]) return column.settle(row, rule.part ? undefined : pairs.get(key.values[row]));
      return Boolean(rule.oneToOne && column.fixed[row]) && key.settle(row, keysFor(column.values[row])[0]);
    },
    repair(row) {
      if (!key.move(row, betterKey(row))) step.repair?.(row);
    },
  };
}

/** Up to this many keys, generators tell each from the others. */
const DISTINCT_KEYS = 32;
/** With fewer keys than this to a value, the value says little that its key does not. */
const KEYS_PER_VALUE = 4;
/** How far a key may move: about as far as generators pool neighbouring keys. */
const REACH = { share: 1 / 64, least: 8 };
/** Keeps a key possible when no row has it to spare, as in a small block. */
const LEAST_WEIGHT = 0.05;

/**
 * Generators pool the keys of a large look-up, such as cities, with their neighbours in order, and so learn how other
 * columns depend on the state and not on the city. A drawn state should then stay, and a neighbouring city replace the
 * one that does not lie in it. This picks that neighbour, by preference one that another row has to give up.
 */
function nearKeys(
  pairs: ReadonlyMap<CellValue, CellValue>,
  drawn: { readonly keys: readonly CellValue[]; readonly values: readonly CellValue[] },
  random: Random,
): ((key: CellValue, value: CellValue) => CellValue | undefined) | undefined {
  if (pairs.size <= Math.max(DISTINCT_KEYS, KEYS_PER_VALUE * new Set(pairs.values()).size)) return undefined;
  const keys = [...pairs.keys()].sort(compareValues);
  const placeOf = new Map(keys.map((key, place) => [key, place]));
  const byValue = new Map<CellValue | undefined, number[]>([...pairs.values()].map((value) => [value, []]));
  for (const [place, key] of keys.entries()) byValue.get(pairs.get(key))?.push(place);
  const spare = new Float64Array(keys.length);
  for (const [row, key] of drawn.keys.entries()) {
    const place = placeOf.get(key);
    if (place !== undefined && drawn.values[row] !== null && drawn.values[row] !== pairs.get(key)) spare[place]++;
  }
  const reach = Math.max(REACH.share * keys.length, REACH.least);

  return (key, value) => {
    const [place, all] = [placeOf.get(key), byValue.get(value)];
    if (place === undefined || !all) return undefined;
    const near = all.slice(countAtMost(all, place - reach - 1), countAtMost(all, place + reach));
    if (near.length === 0) return undefined;
    const chosen = near[random.weighted(near.map((at) => Math.max(spare[at], LEAST_WEIGHT)))];
    spare[chosen]--;
    return keys[chosen];
  };
}

/**
 * Rare labels come out as stand-ins, and each must go with the same value in every block. So a stand-in's last digits
 * or letters are read as a serial number that picks the value, and are rewritten where another value was drawn.
 */

const DIGITS = { alphabet: '0123456789', last: /\d{1,9}(?=\D*$)/ };
const CAPITALS = { alphabet: 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', last: /[A-Z]{1,6}(?=[^A-Z]*$)/ };
const LETTERS = { alphabet: 'abcdefghijklmnopqrstuvwxyz', last: /[a-z]{1,6}(?=[^a-z]*$)/ };

function serialOf(label: string): number {
  const { alphabet, text } = serialPart(label);
  return [...text].reduce((serial, character) => serial * alphabet.length + alphabet.indexOf(character), 0);
}

/** A label much like this one, not `taken`, whose serial number leaves `remainder` when divided by `modulus`. */
function withSerial(label: string, remainder: number, modulus: number, taken: (label: string) => boolean) {
  const { alphabet, text, start } = serialPart(label);
  let serial = serialOf(label);
  serial += remainder - (serial % modulus);
  if (serial >= alphabet.length ** text.length && serial >= modulus) serial -= modulus;
  for (; ; serial += modulus) {
    const digits = [...serial.toString(alphabet.length).padStart(text.length, '0')];
    const spelled = digits.map((digit) => alphabet[Number.parseInt(digit, alphabet.length)]).join('');
    const candidate = label.slice(0, start) + spelled + label.slice(start + text.length);
    if (!taken(candidate)) return candidate;
  }
}

function serialPart(label: string) {
  for (const { alphabet, last } of [DIGITS, LETTERS, CAPITALS]) {
    const match = last.exec(label);
    if (match) return { alphabet, text: match[0], start: match.index };
  }
  return { alphabet: DIGITS.alphabet, text: '', start: label.length };
}
