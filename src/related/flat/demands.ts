import { indices, sum } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { ModelContents } from '../../model/contents.js';
import { type Field, findField } from '../../rules/fields.js';
import { tester, valuesOf } from '../../rules/values.js';
import { classesOf, rowsOfClasses } from '../../sampling/balance.js';
import { type BlockOptions, conditionsOf } from '../../sampling/blocks.js';
import { checkListedValues, feasiblePlan } from '../../sampling/feasible.js';
import { FeatureSampler } from '../../sampling/feature-sampler.js';
import type { Condition } from '../../schema/codec.js';
import type { Table } from '../../table/table.js';
import { type HistoryContents, homesOf } from './contents.js';
import { type Demand, PeopleSource } from './draw.js';
import { Population } from './population.js';

/** About this many rows are drawn to see which classes a column has, and how often rows meet a condition. */
const PILOT_ROWS = 10_000;
/** A condition is too rare once it takes both this many rows for each that is kept, and this many in all. */
const TOO_RARE = { ratio: 20, rows: 500_000 };

/**
 * Turns `where` and `balance` into what is asked of each block. People are drawn under the conditions on their own
 * columns, and their rows are then sifted by the rest. Nothing comes back where too few rows would pass.
 */
export async function planDemands(
  contents: ModelContents,
  histories: HistoryContents,
  fields: readonly Field[],
  options: BlockOptions,
): Promise<((firstRow: number, rows: number) => Demand[]) | undefined> {
  const { balance } = options;
  const conditions = conditionsOf(
    options.where,
    fields.map(({ name }) => name),
  );
  const homeOf = homesOf(histories.found);
  const isOnPeople = ({ column }: Condition) => homeOf(column) === 'people' && !histories.gaps.includes(column);
  const usualRows = contents.rows / histories.people;
  const pilots = new Map<string, Promise<Population>>();
  const pilotFor = (where: readonly Condition[]) =>
    pilots.getOrInsertComputed(JSON.stringify(where), async () => {
      const source = new PeopleSource(contents, histories, options, new Random('pilot'));
      return Population.concat(await Array.fromAsync(source.draw(Math.ceil(PILOT_ROWS / usualRows), where)));
    });

  const sampler = await FeatureSampler.open(contents, options);
  await using _ = { [Symbol.asyncDispose]: () => sampler.release() };
  const checked = (all: readonly Condition[]) => feasiblePlan(sampler, all) && all;
  checkListedValues(sampler, conditions);
  checked(conditions);
  async function* pilotSample() {
    const { table } = await pilotFor(conditions.filter(isOnPeople));
    yield table.take(selector(fields, conditions)(table));
  }
  const shares =
    balance === undefined
      ? [{ plan: conditions, share: 1 }]
      : await classesOf(balance, pilotSample(), (condition) => checked([...conditions, condition]));

  const classes: (Omit<Demand['classes'][number], 'rows'> & { where: Condition[] })[] = [];
  for (const { plan, share } of shares) {
    const [where, select] = [plan.filter(isOnPeople), selector(fields, plan)];
    const pilot = where.length < plan.length && share > 0 ? await pilotFor(where) : undefined;
    const passing = pilot ? select(pilot.table).length / pilot.rowCount : 1;
    const drawnRows = (options.rows * share) / sum(shares.map(({ share }) => share)) / passing;
    if (drawnRows > Math.max(TOO_RARE.ratio * options.rows, TOO_RARE.rows)) return undefined;
    classes.push({
      where,
      select,
      rowsEach: passing * (pilot ? pilot.rowCount / pilot.owners('people').count : usualRows),
    });
  }
  return (firstRow, rows) => {
    const wanted = rowsOfClasses(shares, firstRow, rows).flatMap((count, place) =>
      count > 0 ? [{ ...classes[place], rows: count }] : [],
    );
    const alike = Map.groupBy(wanted, ({ where }) => JSON.stringify(where));
    return [...alike.values()].map((group) => ({ where: group[0].where, classes: group }));
  };
}

/** Gives the rows of a table that meet all the conditions. */
function selector(fields: readonly Field[], conditions: readonly Condition[]): (table: Table) => Uint32Array {
  const tests = [...Map.groupBy(conditions, ({ column }) => column)].map(([name, own]) => {
    const { codec } = findField(fields, name, 'A condition');
    return { name, codec, allows: tester(codec.allow(own)) };
  });
  return (table) =>
    tests.reduce((rows, { name, codec, allows }) => {
      // An id that is never missing has no feature, and can only be asked to be there.
      const feature = codec.parse(table.column(name));
      const values = feature && valuesOf(feature);
      return values ? rows.filter((row) => allows(values[row])) : rows;
    }, indices(table.rowCount));
}
