import { once } from '../../base/once.js';
import { indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { ownerOf, type TableStructure } from '../../schema/related/structure.js';
import type { Check } from './breaches.js';
import { hasSiblings } from './context.js';
import { isList, type Linked, NO_ROW, rowsCalled, rowsWith, type Side } from './linked-tables.js';
import { type Operand, operandsOf } from './operands.js';

/** A rule that ties a row to a partner: its parent, the row before it, or its children taken together. */
interface Candidate {
  readonly rule: string;
  readonly operands: readonly [own: Operand, partner: Operand, alsoOwn?: Operand];
  holds(own: number, partner: number, alsoOwn: number): boolean;
}

/** Rules are sought in this many rows, and must apply to `fewest`. */
const SEARCH = { rows: 2000, fewest: 30 };
/** Real tables have errors, so this share of rows may break a rule. */
export const TOLERATED = 0.02;
/** A rule that holds for a random partner too says nothing about the link. Those must break it this often. */
const BY_STRANGERS = { share: 0.1, rows: 10 };
/** Rules of three columns are sought among the first numbers of a table. */
const MOST_FACTORS = 16;

/** The rules between rows that the real tables keep. */
export function ruleChecks(linked: Linked): Check[] {
  return linked.structure.tables.flatMap((table) => [
    ...table.links.flatMap(({ parent }, link) =>
      isList(linked, table.name)
        ? []
        : [...parentRules(linked, table, link), ...totalRules(linked, table, link, parent)],
    ),
    ...ancestorRules(linked, table.name),
    ...(hasSiblings(linked, table.name) ? historyRules(linked, table.name) : []),
  ]);
}

function parentRules(linked: Linked, { name, links }: TableStructure, link: number): Check[] {
  const { parent } = links[link];
  const [own, theirs] = [operandsOf(linked, name), operandsOf(linked, parent)];
  const factors = own.filter(isAmount).slice(0, MOST_FACTORS);
  const whose = parent === name ? ' of the row that it refers to' : '';
  const alternatives = own.flatMap((a) => [
    theirs.flatMap((b): Candidate[] => [
      ...(a.unit === b.unit && !isDate(a) ? [equality(a, b, `${a.text} = ${b.text}${whose}`)] : []),
      ...(isAmount(a) && isAmount(b) ? factors.filter((c) => c !== a) : []).map(
        (c): Candidate => ({
          rule: `${a.text} = ${c.text} × ${b.text}${whose}`,
          operands: [a, b, c],
          holds: (x, y, z) => Math.abs(x - y * z) <= a.tolerance,
        }),
      ),
    ]),
    ...theirs.filter((b) => isDate(a) && isDate(b)).map((b) => dateOrders(a, b, whose)),
  ]);
  return adopt(linked, name, (side) => side[name].parents[link], alternatives);
}

/** A date may follow one of an owner further up, where the owners in between have none. */
function ancestorRules(linked: Linked, name: string): Check[] {
  const datesOf = (table: string) => operandsOf(linked, table).filter(isDate);
  const chain = [name];
  for (let owner = ownerOf(linked.structure, name); owner; owner = ownerOf(linked.structure, owner.table)) {
    if (datesOf(owner.table).length === 0) {
      chain.push(owner.table);
      continue;
    }
    const theirs = chain.length > 1 || owner.isReversed ? datesOf(owner.table) : [];
    const rowsOn = (side: Side) =>
      chain.slice(1).reduce((rows, table) => rows.map((row) => side[table].owners[row] ?? NO_ROW), side[name].owners);
    return adopt(
      linked,
      name,
      rowsOn,
      datesOf(name).flatMap((a) => theirs.map((b) => dateOrders(a, b, ''))),
    );
  }
  return [];
}

/** Dates are compared by the day, unless both have a time. */
function dateOrders(a: Operand, b: Operand, whose: string): Candidate[] {
  const [x, y] = [a, b].map(({ dayLength = 1 }) =>
    a.dayLength === b.dayLength ? (value: number) => value : (value: number) => Math.floor(value / dayLength),
  );
  const operands = [a, b] as const;
  return [
    { rule: `${a.text} = ${b.text}${whose}`, operands, holds: (own, other) => x(own) === y(other) },
    { rule: `${a.text} is not before ${b.text}${whose}`, operands, holds: (own, other) => x(own) >= y(other) },
    { rule: `${a.text} is not after ${b.text}${whose}`, operands, holds: (own, other) => x(own) <= y(other) },
  ];
}

function totalRules(linked: Linked, { name }: TableStructure, link: number, parent: string): Check[] {
  const total = (text: string, ...factors: Operand[]): Operand => ({
    ...{ text, unit: 'amount', tolerance: 0, columns: factors.flatMap(({ columns }) => columns) },
    valuesOn: once((side: Side) => {
      const [parents, totals] = [side[name].parents[link], new Float64Array(side[parent].rows)];
      const values = factors.map((factor) => factor.valuesOn(side));
      for (let row = 0; row < parents.length; row++) {
        if (parents[row] >= 0) totals[parents[row]] += values.reduce((product, own) => product * own[row], 1) || 0;
      }
      return totals;
    }),
  });
  const amounts = operandsOf(linked, name).filter(isAmount);
  const factors = amounts.slice(0, MOST_FACTORS / 2);
  const totals = [
    total(`the number of its ${rowsCalled(linked, name)}`),
    ...amounts.map((a) => total(`the sum of ${a.text}`, a)),
    ...factors.flatMap((a, i) => factors.slice(0, i).map((b) => total(`the sum of ${b.text} × ${a.text}`, a, b))),
  ];
  const alternatives = operandsOf(linked, parent)
    .filter(isAmount)
    .map((a) => totals.map((b) => equality(a, b, `${a.text} = ${b.text}`)));
  return adopt(linked, parent, (side) => new Int32Array(indices(side[parent].rows)), alternatives);
}

function historyRules(linked: Linked, name: string): Check[] {
  const own = operandsOf(linked, name).filter(({ unit }) => !unit.startsWith('key'));
  const amounts = own.filter(isAmount).slice(0, MOST_FACTORS);
  const order = linked.orders.get(name);
  const alternatives = own.map((a): Candidate[] => {
    const steady = equality(a, a, `${a.text} stays the same from row to row`);
    if (a.unit === 'label') return [steady];
    const others = (isAmount(a) ? amounts : own).filter((b) => b !== a && b.unit === a.unit);
    const counter: Candidate = {
      rule: `${a.text} goes up by 1 from row to row`,
      operands: [a, a],
      holds: (x, y) => x === y + 1,
    };
    if (order === undefined) return [steady];
    const balances = (isAmount(a) ? others : []).map(
      (b): Candidate => ({
        rule: `${a.text} moves by ${b.text} from row to row`,
        operands: [a, a, b],
        holds: (x, y, z) => Math.abs(Math.abs(x - y) - Math.abs(z)) <= a.tolerance,
      }),
    );
    const carried = others.map((b) => equality(a, b, `${a.text} = ${b.text} of the row before`));
    const rising: Candidate = {
      rule: `${a.text} never falls from row to row`,
      operands: [a, a],
      holds: (x, y) => x >= y,
    };
    return [steady, counter, ...balances, ...carried, ...(a.columns[0] === order ? [] : [rising])];
  });
  return adopt(linked, name, (side) => side[name].previous, alternatives);
}

/** Of each list of alternatives, the first that the real rows keep with their own partners and break with others'. */
function adopt(
  linked: Linked,
  table: string,
  partnersOn: (side: Side) => Int32Array,
  all: readonly Candidate[][],
): Check[] {
  const bind = ({ operands: [a, b, c = a], holds }: Candidate, side: Side) => {
    const [own, theirs, also] = [a, b, c].map((operand) => operand.valuesOn(side));
    return (row: number, partner: number) =>
      partner < 0 || Number.isNaN(own[row] + theirs[partner] + also[row])
        ? undefined
        : holds(own[row], theirs[partner], also[row]);
  };
  const partners = partnersOn(linked.real);
  const rows = new Random('rules between rows').shuffle(rowsWith(partners)).subarray(0, SEARCH.rows);
  const isKept = (candidate: Candidate) => {
    const keeps = bind(candidate, linked.real);
    let [tried, broken, byStrangers] = [0, 0, 0];
    for (let i = 0; i < rows.length; i++) {
      const verdict = keeps(rows[i], partners[rows[i]]);
      if (verdict === undefined) continue;
      tried++;
      if (!verdict && ++broken > 2 * TOLERATED * tried + 4) return false;
      if (keeps(rows[i], partners[rows[(i + 1) % rows.length]]) === false) byStrangers++;
    }
    const isTelling = byStrangers >= Math.max(BY_STRANGERS.rows, BY_STRANGERS.share * tried);
    return tried >= SEARCH.fewest && broken <= TOLERATED * tried && isTelling;
  };
  return all
    .flatMap((alternatives) => alternatives.find(isKept) ?? [])
    .map((candidate) => ({
      kind: 'rule',
      table,
      rule: candidate.rule,
      columns: [...new Set(candidate.operands.flatMap((operand) => operand?.columns ?? []))],
      on(side) {
        const [keeps, own] = [bind(candidate, side), partnersOn(side)];
        return (row) => keeps(row, own[row]);
      },
    }));
}

function equality(a: Operand, b: Operand, rule: string): Candidate {
  return { rule, operands: [a, b], holds: (x, y) => Math.abs(x - y) <= a.tolerance };
}

function isAmount({ unit }: Operand): boolean {
  return unit === 'amount';
}

function isDate({ dayLength }: Operand): boolean {
  return dayLength !== undefined;
}
