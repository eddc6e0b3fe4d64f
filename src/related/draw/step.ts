import type { Positions } from '../../encode/domain.js';
import { type cellReader, locate } from '../../encode/positions.js';
import { REMEMBERED_ROWS } from '../../encode/training.js';
import type { Constraint } from '../../generators/generator.js';
import type { Random } from '../../math/random.js';
import { breachOf } from '../../rules/breaches.js';
import type { FeatureMap } from '../../rules/feature-map.js';
import type { Field } from '../../rules/fields.js';
import type { UsedKeys } from '../../rules/kinds/unique.js';
import type { ColumnConstraints, ColumnFeatures } from '../../rules/rule-set.js';
import { type CellValue, featureOf, valuesOf } from '../../rules/values.js';
import { encodeConstraint } from '../../sampling/feature-sampler.js';
import type { Allowed, Feature } from '../../schema/feature.js';
import { columnFeaturesAt, mentions, settledColumns } from '../columns.js';
import type { Balance } from '../contents.js';
import type { ContextFeature } from '../context.js';
import type { Frame, Rows } from '../frame.js';
import { movesOf, RECURS, recursName, startName, stepsOf } from '../moves.js';
import type { Calendar } from './calendar.js';
import type { FeatureDrawer } from './feature-drawer.js';
import { Mover } from './mover.js';
import type { ParentChooser } from './parents.js';

/** All that drawing a frame's rows needs. */
export interface Drawing {
  readonly frame: Frame;
  readonly map: FeatureMap;
  readonly drawer: FeatureDrawer;
  readonly context: readonly ContextFeature[];
  readonly readers: readonly ReturnType<typeof cellReader>[];
  /** One for each move. */
  readonly calendars: readonly Calendar[];
  readonly choosers: readonly ParentChooser[];
  readonly allowed: ReadonlyMap<Field, Allowed>;
  readonly usedKeys: UsedKeys;
  /** Each column with all the labels that it can have. */
  readonly models: ColumnFeatures;
  readonly independent: boolean;
  readonly random: Random;
}

/**
 * Draws rows that have the same place in their histories, and writes them into the frame. Gives 1 for each row that
 * should be drawn again, since it is unlike any real one in a way that could not be masked beforehand.
 */
export async function drawStep(drawing: Drawing, rows: Rows): Promise<Uint8Array> {
  const { frame, map, random, choosers, readers } = drawing;
  const { plan, domains } = frame;
  const movers = movesOf(plan).map((move, index) => new Mover(frame, move, drawing.calendars[index], rows));
  const asked: ColumnConstraints = new Map([...drawing.allowed].map(([field, allowed]) => [field, { allowed }]));
  const encode = (wanted: ColumnConstraints) => {
    const constraints = domains.map((): Constraint => ({}));
    for (const [place, constraint] of map.constrain(wanted).entries())
      constraints[plan.leading + place] = encodeConstraint(domains[plan.leading + place], constraint, random);
    return constraints;
  };
  const constraints = encode(asked);
  for (const [index, constraint] of movers.flatMap((mover) => mover.constraints())) constraints[index] = constraint;

  const given = plan.given.map(({ name }) => frame.field(name));
  let moved: Float64Array[] = [];
  let traits: [number, Positions][] = [];
  const follow = (leading: readonly Positions[]) => {
    traits = choosers.flatMap((chooser) => chooser.choose(frame, rows, leading, random));
    moved = movers.map((mover) => mover.values(leading, random));
    const known: ColumnConstraints = new Map();
    for (const [field, cells] of knownCells(frame, given, rows)) known.set(field, { known: cells });
    for (const [index, { move }] of movers.entries()) {
      const field = frame.field(move.column);
      const cells = {
        ...field.model,
        kind: 'number',
        name: field.name,
        precision: field.precision,
        values: moved[index],
        words: undefined,
      } as const;
      known.set(field, {
        known: { cells, rows: Uint8Array.from(moved[index], (value) => Number(!Number.isNaN(value))) },
      });
    }
    const following = encode(given.length > 0 ? map.rules.deduce(known, rows.length) : known);
    for (const [index, positions] of traits) following[index] = { known: positions };
    return following;
  };
  const hasLeading = movers.length + choosers.length + given.length > 0;
  const { context, independent } = drawing;
  const request = { rows, context, constraints, follow: hasLeading ? follow : undefined, independent, random };
  const drawn = await drawing.drawer.draw(frame, request);
  for (const [index, positions] of traits) drawn[index] = positions;
  const read = (index: number) => readers[index](drawn[index], constraints[index].allowedRegion);

  const own = Array.from({ length: plan.own }, (_, place) => read(plan.leading + place));
  const { drawn: columns, extras } = map.join(own, asked);
  for (const [field, feature] of columns) if (feature) write(frame, field.name, rows, valuesOf(feature));
  for (const [index, mover] of movers.entries()) {
    const direct = mover.isTime ? mover.confine(frame.numbersAt(mover.move.column, rows)) : undefined;
    const values = frame.valuesAt(mover.move.column, rows);
    const counted = values.map(
      (value, i) => [moved[index][i], direct?.[i] ?? Number.NaN].find((one) => !Number.isNaN(one)) ?? value,
    );
    write(frame, mover.move.column, rows, counted);
  }
  for (const column of plan.recurring) recur(frame, column, rows, valuesOf(read(frame.feature(recursName(column)))));
  const openings = plan.balances.map((balance) =>
    balance.opensAtZero ? [] : valuesOf(read(frame.feature(startName(balance)))),
  );
  const addUp = () => plan.balances.map((balance, index) => carry(frame, balance, rows, openings[index]));
  addUp();
  enforceRules(drawing, rows, { drawn: columns, extras }, [plan.time?.column]);
  const faults = [
    ...addUp(),
    ...movers.map((mover, index) => mover.faults(moved[index])),
    ...brokenRules(frame, given, rows),
  ];
  for (const chooser of choosers)
    faults.push(Uint8Array.from(chooser.agrees(frame, rows), (agrees) => Number(!agrees)));

  for (const [place, feature] of map.split(columnFeaturesAt(frame, rows)).entries())
    drawn[plan.leading + place] = locate(domains[plan.leading + place], feature, random);
  for (const [index, positions] of drawn.entries()) {
    for (let i = 0; i < rows.length; i++) frame.positions[index][rows[i]] = positions[i];
  }
  return Uint8Array.from(rows, (_, i) => Number(faults.some((fault) => fault[i])));
}

/** Makes the rules hold in some rows of the frame, without changing the given columns, the balances or those named. */
export function enforceRules(
  { frame, map, allowed, usedKeys, models, independent, random }: Drawing,
  rows: Rows,
  { drawn, extras }: { drawn: ColumnFeatures; extras: readonly Feature[] },
  fixed: readonly (string | undefined)[],
): void {
  const settled = [...settledColumns(frame.plan), ...fixed];
  const kept = knownCells(
    frame,
    frame.fields.filter((field) => settled.includes(field.name) && map.rules.has(field)),
    rows,
  );
  const current: ColumnFeatures = new Map(
    [...drawn].map(([field, model]) => [field, model && featureOf(model, frame.valuesAt(field.name, rows))]),
  );
  const block = { seed: random.bits(), firstRow: 0, rows: rows.length };
  const limits = {
    allowed,
    usedKeys,
    kept: kept.size > 0 ? kept : undefined,
    evenOut: !independent && !frame.structure.owner,
  };
  for (const [field, feature] of map.rules.enforce(current, extras, block, limits)) {
    if (!models.has(field)) models.set(field, feature);
    if (feature && map.rules.has(field) && !kept.has(field)) write(frame, field.name, rows, valuesOf(feature));
  }
}

function knownCells(frame: Frame, fields: readonly Field[], rows: Rows) {
  const known = new Uint8Array(rows.length).fill(1);
  const features = [...columnFeaturesAt(frame, rows, fields)];
  return new Map(features.flatMap(([field, cells]) => (cells ? [[field, { cells, rows: known }] as const] : [])));
}

/** A rule with a given column cannot always be mended in the row's own cells. */
function brokenRules(frame: Frame, given: readonly Field[], rows: Rows): Uint8Array[] {
  return frame.plan.schema.rules
    .filter((rule) => given.some(({ name }) => mentions(rule, name)))
    .map((rule) => breachOf(rule, frame.fields, ({ name }) => frame.valuesAt(name, rows)).rows);
}

function write(frame: Frame, name: string, rows: Rows, values: readonly CellValue[]): void {
  const column = frame.values.get(name) ?? [];
  for (let i = 0; i < rows.length; i++) column[rows[i]] = values[i];
}

/** Where a value is to come again, the one that was drawn gives way to the nearest of the history's. */
function recur(frame: Frame, name: string, rows: Rows, flags: readonly CellValue[]): void {
  const values = frame.values.get(name) ?? [];
  for (const [i, row] of rows.entries()) {
    const drawn = values[row];
    if (flags[i] !== RECURS.yes || drawn === null) continue;
    let least = Number.POSITIVE_INFINITY;
    for (let back = 1; back <= Math.min(frame.places[row], REMEMBERED_ROWS); back++) {
      const earlier = values[row - back];
      if (typeof earlier !== typeof drawn || earlier === null) continue;
      const distance =
        typeof drawn === 'number'
          ? Math.abs(Math.asinh(drawn) - Math.asinh(Number(earlier)))
          : Number(earlier !== drawn);
      if (distance < least) [least, values[row]] = [distance, earlier];
    }
  }
}

/** Carries a balance forward. Gives 1 where it falls below zero although no real one does. */
function carry(frame: Frame, balance: Balance, rows: Rows, openings: readonly CellValue[]): Uint8Array {
  const field = frame.field(balance.column);
  const before = frame.numbersAt(balance.column, frame.before(rows));
  const values = stepsOf(frame, balance, rows).map((step, i) =>
    field.spellable(step + (frame.places[rows[i]] > 0 ? before[i] : Number(openings[i]) || 0)),
  );
  write(frame, balance.column, rows, [...values]);
  const floor = Math.min(balance.domain.lows[0] ?? Number.NEGATIVE_INFINITY, 0);
  return Uint8Array.from(values, (value, i) => Number(value < floor && !(value > before[i])));
}
