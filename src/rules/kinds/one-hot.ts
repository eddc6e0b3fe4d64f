import { NO_LABEL } from '../../schema/feature.js';
import type { RuleOf } from '../../schema/rule.js';
import type { RepairColumn } from '../repair-column.js';
import type { RepairContext, RepairStep, Resolver, RuleSolver } from '../solver.js';
import { type CellValue, featureOf, tester, valuesOf } from '../values.js';

type OneHot = RuleOf<'oneHot'>;

/** The level of a row in which every column is off. */
const NONE = 'none';

/** Flags of which one is on. With `derived`, generators learn which one, as a single category. */
export function oneHotSolver(rule: OneHot, { field, refuse }: Resolver): RuleSolver {
  const members = rule.columns.map(field);
  const replaced = members.find(({ codec }) => codec.replaced);
  if (replaced) throw refuse(`"${replaced.name}" is replaced by stand-ins`);
  const [ons, offs] = [rule.on, rule.off].map((text) => members.map((member) => member.read([text])[0]));
  if (ons.some((on, i) => on === null || on === offs[i])) throw refuse('"on" must be a value, and differ from "off"');
  const solver: RuleSolver = {
    rule,
    members,
    bind: (columns, context) => oneHotStep(rule, columns, ons, offs, context),
  };
  if (!rule.derived) return solver;

  const labels = [...rule.columns.map((name) => `= ${name}`), ...(rule.orNone ? [NONE] : [])];
  return {
    ...solver,
    extra(columns) {
      const codes = Int32Array.from(columns[0], (first, row) => {
        const level = columns.findIndex((cells, i) => cells[row] === ons[i]);
        return level >= 0 ? level : rule.orNone && first === offs[0] ? members.length : NO_LABEL;
      });
      return { kind: 'category', name: `${rule.columns[0]} to ${rule.columns.at(-1)}`, labels, codes };
    },
    expand(drawn) {
      // Stand-ins take the place of the levels that too few people hold for the generator to know them.
      const drawable = drawn.kind === 'category' ? drawn.labels : [];
      const unknown = [...labels.keys()].filter((level) => !drawable.includes(labels[level]));
      const levelOf = new Map<CellValue, number>(
        drawable.map((label, i) => [
          label,
          labels.includes(label) ? labels.indexOf(label) : unknown[i % unknown.length],
        ]),
      );
      const levels = valuesOf(drawn).map((label) => levelOf.get(label));
      return members.flatMap(({ model }, i) => {
        const cells = levels.map((level) => (level === undefined ? null : level === i ? ons[i] : offs[i]));
        return model ? featureOf(model, cells) : [];
      });
    },
    narrowExtra(allowed) {
      const tests = allowed.map(tester);
      const only = labels.filter((_, level) => tests.every((test, i) => test(i === level ? ons[i] : offs[i])));
      return { ranges: [], labels: { only }, missing: allowed.every(({ missing }) => missing) };
    },
  };
}

function oneHotStep(
  { orNone }: OneHot,
  columns: readonly RepairColumn[],
  ons: readonly CellValue[],
  offs: readonly CellValue[],
  { random }: RepairContext,
): RepairStep {
  for (const column of columns) column.isDependent = true;
  const places = [...columns.keys()];
  const isOn = (i: number, row: number) => columns[i].values[row] === ons[i];
  const isOff = (i: number, row: number) => columns[i].values[row] === offs[i];
  let counts: number[] | undefined;
  return {
    deduce(row) {
      const open = places.filter((i) => !columns[i].fixed[row]);
      if (open.length === 0) return false;
      if (places.some((i) => isOn(i, row))) return open.filter((i) => columns[i].settle(row, offs[i])).length > 0;
      return !orNone && open.length === 1 && columns[open[0]].settle(row, ons[open[0]]);
    },
    holds(row) {
      let [on, off] = [0, 0];
      for (let i = 0; i < columns.length; i++) {
        if (isOn(i, row)) on++;
        else if (isOff(i, row)) off++;
      }
      return on === 1 || (on === 0 && (orNone === true || off < columns.length));
    },
    repair(row) {
      const lit = random.shuffle(places.filter((i) => isOn(i, row)));
      // A flag stays on if it has to, or if another rule has just set it.
      const claim = (i: number) => (columns[i].accepts(row, offs[i]) ? columns[i].moves : Number.MAX_SAFE_INTEGER);
      for (const i of lit.sort((a, b) => claim(b) - claim(a)).slice(1)) columns[i].move(row, offs[i]);
      const open = lit.length > 0 ? [] : places.filter((i) => columns[i].accepts(row, ons[i]));
      if (open.length === 0) return;
      counts ??= columns.map(({ drawn }, i) => 1 + drawn.filter((value) => value === ons[i]).length);
      const weights = open.map((i) => (counts?.[i] ?? 1) / (1 + 1000 * columns[i].moves));
      const chosen = open[random.weighted(weights)];
      columns[chosen].move(row, ons[chosen]);
    },
  };
}
