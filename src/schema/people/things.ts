import { countCodes, indices, sum, take } from '../../math/arrays.js';
import { argsort } from '../../math/sorting.js';
import { Lexicon } from '../details/lexicon.js';
import { COMMON_PEOPLE } from '../feature.js';
import { nameSays } from '../name-hints.js';
import type { Candidate } from './candidate.js';
import { firstEqualRows, isCrowd } from './people.js';
import { collisionOf, isFine, LEAST_KEY_VALUES, type Repeat } from './repeats.js';

/** What repeats in a table: `unknown` is treated as `people`, and the user is told how to release it. */
export type Nature = 'people' | 'things' | 'unknown';

/** A repeat with one row for each of the people or things that it describes. */
export class Units {
  readonly columns: readonly Candidate[];
  readonly rows: readonly number[];
  readonly sizes: readonly number[];
  /** The columns with nearly as many values as there are units, any of which names one. */
  readonly labels: readonly Candidate[];

  constructor(readonly repeat: Repeat<Candidate>) {
    ({ rows: this.rows, sizes: this.sizes } = unitsOf(repeat.key));
    this.columns = [...repeat.key, ...repeat.steady];
    const least = LABEL_SHARE * this.rows.length;
    this.labels = this.columns.filter((column) => column.distinct >= least && this.countOf([column]) >= least);
  }

  /** Whether the table is largely made of repeats, or some unit has rows enough to make its own values look common. */
  get matters(): boolean {
    const { rows, sizes, columns } = this;
    const tableRows = columns[0].codes.length;
    const repeats = sum(sizes.map((size) => (isCrowd(size, tableRows) && rows.length > MANY_UNITS ? 0 : size - 1)));
    // Placeholders, or one amount in several columns, are shared by many who have nothing else in common.
    const ownValues = (row: number, size: number) =>
      new Set(
        columns
          .filter((one) => OWN_SHARE * one.counts[one.codes[row]] <= size)
          .map((one) => one.text(row))
          .filter((text) => !PLACEHOLDER.test(text)),
      );
    const standsOut = (size: number, unit: number) =>
      size >= COMMON_PEOPLE && !isCrowd(size, tableRows) && ownValues(rows[unit], size).size >= 2;
    return repeats >= REPEATED_SHARE * tableRows || sizes.some(standsOut);
  }

  /** How many different combinations of these columns the units have. */
  countOf(columns: readonly Candidate[]): number {
    const first = firstEqualRows(columns.map(({ codes }) => take(codes, this.rows)));
    return first.reduce((count, row, place) => count + Number(row === place), 0);
  }
}

/** The first row with each value of a key, and how many rows have that value. */
export function unitsOf(key: readonly Candidate[]): { rows: number[]; sizes: number[] } {
  const firstRows = firstEqualRows(key.map(({ codes }) => codes));
  const units = { rows: [] as number[], sizes: [] as number[] };
  countCodes(firstRows, firstRows.length).forEach((size, row) => {
    if (size === 0 || key[0].codes[row] < 0) return;
    units.rows.push(row);
    units.sizes.push(size);
  });
  return units;
}

const PLACEHOLDER = /^(?:0|-1)?(?:\.0+)?$/;
/** A column names the units if it has this many values for each. The rest are lost to clashes and typing errors. */
const LABEL_SHARE = 0.8;
const REPEATED_SHARE = 0.25;
/** A value is a unit's own where the unit has this share of its rows. */
const OWN_SHARE = 0.8;
/** Among this many units, one with a hundredth of the table's rows is a placeholder, such as all zeros. */
const MANY_UNITS = 1000;
/** Neighbours in a key's order agree this much beyond chance in a column that is a function of the key. */
const ORDER_AGREEMENT = 0.6;
/** People would clash this often at least, and things this many times less, before that counts as evidence. */
const CLASHES = { least: 8, ratio: 5 };
/** Fewer units than this that are only numbers are levels, such as a shop's discounts. */
const LEAST_UNNAMED = 20;
/** With fewer rows each than this, numbers with three decimals or more are taken to repeat because their inputs do. */
const ROWS_EACH = 3;
const COMPUTED = /\.\d{3}/;
const NAMING_DETAILS = ['fullName', 'firstName', 'lastName', 'userName', 'email'];

/** Weighs the evidence on what a repeat describes. Each test needs the structure; names only add to it. */
export async function natureOf(units: Units, isSharedByPeople: boolean): Promise<Nature> {
  const { columns, labels, repeat } = units;
  const fine = columns.filter(isFine);
  // Many people share a given name, and with it a sex.
  if (fine.every(({ detail }) => detail === 'firstName') && columns.length <= 2) return 'things';
  if (labels.some(namesPeople) || (repeat.key.length > 1 && repeat.key.some(namesPeople))) return 'people';
  for (const label of labels) if (await holdsLogins(label)) return 'people';
  if (isFunctionOfKey(units) || isCrossing(units) || labels.some((label) => isCalendar(label, units))) return 'things';
  if (fine.some(isTrait) && (labels.some(isTrait) || !isMeasurement(units))) return 'people';
  if (isMeasurement(units)) return 'things';

  const values = fine.filter((column) => !column.isWords && !column.says('thing', 'codeList', 'ofThing', 'coordinate'));
  const isPersonal = columns.some(isTrait) || labels.some(({ detail }) => detail !== undefined);
  const isLabelled = labels.some(
    (label) => label.isWords && !label.mostly(LOGIN) && !label.mostly(/\d.*\p{L}|\p{L}\d/u),
  );
  const isList = values.length === 0 && (isSharedByPeople || fine.some((column) => column.says('ofThing')));
  if (!isPersonal && isLabelled && (isList || isHierarchy(units))) return 'things';
  for (const label of labels) {
    // A postcode may be one home's, so it vouches for nothing but what is known to describe places.
    if (label.says('codeList', 'personalThing')) {
      if (values.length === 0 && label.says('codeList')) return 'things';
    } else if ((await namesThings(label)) && !values.some(({ isDate }) => isDate)) return 'things';
  }
  return isPersonal ? 'people' : 'unknown';
}

/** `kowalski`, `anna.berg` and `jsmith7`, but not `search_results`. */
const LOGIN = /^[\p{Ll}\d]+(?:\.[\p{Ll}\d]+)*$/u;

/**
 * Bare numbers repeat together for many reasons: a survey weight goes with a sex, a discount with a price, one computed
 * score with another. They are taken for somebody's only where many units each hold two or more that vary widely.
 */
function isMeasurement({ labels, columns, rows, sizes, repeat }: Units): boolean {
  if (labels.some((label) => !label.isOrdered || label.isDate || label.looksLikeIds)) return false;
  const varied = columns.filter(({ codes }) => collisionOf(take(codes, rows)) < 1 / LEAST_KEY_VALUES);
  const hasFewRowsEach = sum(sizes) < ROWS_EACH * sizes.length;
  const isComputed = ({ profile }: Candidate) =>
    hasFewRowsEach && profile.roughShare((text) => COMPUTED.test(text)) >= 0.3;
  const recorded = varied.filter(
    (column) => column.says('coordinate') || !(column.says('ofThing') || isComputed(column)),
  );
  const effectiveUnits = sum(sizes) ** 2 / sum(sizes.map((size) => size * size));
  return (
    recorded.length < 2 || !repeat.steady.some((column) => varied.includes(column)) || effectiveUnits < LEAST_UNNAMED
  );
}

/** Starts with a given name, or is an initial and a surname. */
async function holdsLogins(label: Candidate): Promise<boolean> {
  if (!label.isWords || !label.mostly(/^\p{Ll}+\d*$|^\p{L}+[._]\p{L}+\d*$/u)) return false;
  const lexicon = await Lexicon.load();
  const isLogin = (text: string) => {
    const [, first = '', rest = ''] = /^(\p{L}+)(.*)$/u.exec(text.toLowerCase()) ?? [];
    return (rest !== '' && lexicon.isGivenName(first)) || (first.length > 5 && lexicon.isSurname(first.slice(1)));
  };
  return label.profile.roughShare(isLogin) >= 0.5;
}

function namesPeople(column: Candidate): boolean {
  if (NAMING_DETAILS.includes(column.detail ?? '')) return true;
  return column.isDate ? column.says('birth') : column.says('subjectId', 'document') && column.couldBeIds;
}

function isTrait(column: Candidate): boolean {
  return (
    column.says('sex', 'trait') ||
    (column.isOrdered && column.says('birth')) ||
    (!isFine(column) && column.mostly(/^(?:[fm]|(?:fe)?male)$/i))
  );
}

/** By its name, by a word that its labels share (`Store 12`), or by labels that are known places or everyday words. */
async function namesThings(label: Candidate): Promise<boolean> {
  if (label.says('other', 'someone')) return false;
  if (label.says('thing') || label.profile.roughShare((text) => nameSays(text, 'thing')) >= 0.8) return true;
  if (!label.isWords || label.mostly(/[\d._]/)) return false;
  const lexicon = await Lexicon.load();
  const isThing = (text: string) =>
    lexicon.isThing(text) || text.split(/\P{L}+/u).some((word) => lexicon.isEveryday(word) && !lexicon.isName(word));
  return label.profile.roughShare(isThing) >= 0.5;
}

/**
 * An age gives its band, a date its weekday and a diagnosis code its chapter: in the key's order, or the calendar's,
 * neighbours are alike. One person's details say nothing about the next one's.
 */
function isFunctionOfKey({ repeat, rows }: Units): boolean {
  const [key, ...rest] = repeat.key;
  if (rest.length > 0) return false;
  const orders = ordersOf(key, rows).map((order) => Array.from(order, (place) => rows[place]));
  return repeat.steady.every((column) => orders.some((order) => followsOrder(column, order)));
}

function ordersOf(key: Candidate, rows: readonly number[]): Uint32Array[] {
  if (!key.isOrdered) {
    const texts = rows.map((row) => key.text(row));
    return [indices(rows.length).sort((a, b) => (texts[a] < texts[b] ? -1 : 1))];
  }
  const numbers = key.numbers(rows).map((value) => value || 0);
  const dateOf = (days: number) => new Date(days * 86_400_000);
  // Whole numbers may count days, and so have weeks too.
  const cycles: ((days: number) => number)[] = [
    (days) => days - 7 * Math.floor(days / 7),
    (days) => days - Math.floor(days),
    (days) => 31 * dateOf(days).getUTCMonth() + dateOf(days).getUTCDate(),
    (days) => dateOf(days).getUTCDate(),
  ];
  return [numbers, ...cycles.slice(0, key.isDate ? undefined : 1).map((cycle) => numbers.map(cycle))].map(argsort);
}

function followsOrder(column: Candidate, order: readonly number[]): boolean {
  const { length } = order;
  if (column.isOrdered && isFine(column)) {
    const numbers = column.numbers(order).filter(Number.isFinite);
    // The way that the numbers travel, against what the same numbers would travel in random order.
    const travel = sum(numbers.subarray(1).map((value, i) => Math.abs(value - numbers[i])));
    const meanGap = sum(numbers.toSorted().map((value, i) => value * (2 * i - numbers.length + 1))) / numbers.length;
    return travel <= (1 - ORDER_AGREEMENT) * 2 * meanGap;
  }
  const codes = take(column.codes, order);
  const changes = codes.filter((code, i) => i > 0 && code !== codes[i - 1]).length;
  const values = new Set(codes).size;
  // Each value must start somewhere, so only the further changes count.
  const byChance = (length - 1) * (1 - collisionOf(codes)) - (values - 1);
  return byChance > 0 && changes - (values - 1) <= (1 - ORDER_AGREEMENT) * byChance;
}

/**
 * An origin and a destination give the distance. Unrelated people who were spread over the same coarse columns would
 * often agree on them and differ in the rest; routes never do.
 */
function isCrossing(units: Units): boolean {
  const all = units.countOf(units.columns);
  const byFineness = units.columns.toSorted((a, b) => b.distinct - a.distinct);
  let basis = byFineness;
  for (const column of byFineness) {
    const rest = basis.filter((other) => other !== column);
    if (rest.length > 0 && units.countOf(rest) >= 0.99 * all) basis = rest;
  }
  if (basis.length < 2 || basis.length === byFineness.length) return false;
  const collision = basis.reduce((product, { codes }) => product * collisionOf(take(codes, units.rows)), 1);
  const expected = all - (1 - Math.exp(-all * collision)) / collision;
  return expected >= CLASHES.least && all - units.countOf(basis) <= expected / CLASHES.ratio;
}

/** Dates that fill their span, as days with their weather do. Birth dates leave gaps long before they stop clashing. */
function isCalendar(label: Candidate, { rows }: Units): boolean {
  if (!label.isDate) return false;
  const days = label.numbers(rows).filter(Number.isFinite).sort();
  const gaps = days.subarray(1).map((day, i) => day - days[i]);
  const usual = gaps.sort()[gaps.length >> 1];
  // Months differ in length by a tenth.
  return gaps.filter((gap) => Math.abs(gap - usual) <= 0.11 * usual).length >= 0.7 * gaps.length;
}

/** A city lies in a state, which lies in a region. A person's traits, such as sex and blood group, cross instead. */
function isHierarchy(units: Units): boolean {
  const parents = units.columns.filter((column) => !units.labels.includes(column));
  parents.sort((a, b) => b.distinct - a.distinct);
  const isNested = (parent: Candidate, i: number) =>
    i === 0 || units.countOf([parents[i - 1], parent]) <= 1.1 * units.countOf([parents[i - 1]]);
  const hasOwnValues = units.labels.some((label) => label.isOrdered || label.mostly(LOGIN));
  return (!hasOwnValues || units.rows.length < LEAST_UNNAMED) && parents.every(isNested);
}
