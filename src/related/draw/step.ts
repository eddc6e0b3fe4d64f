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
import { lastsName, movesOf, RECURS, recursName, startName, stepsOf } from '../moves.js';
import { DUE, dueAt, dueName } from '../schedule.js';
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
 * Draws rows whose histories are drawn up to them, and writes them into the frame. Gives 1 for each row that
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

  const read = (from: readonly Positions[], index: number) =>
    readers[index](from[index], constraints[index].allowedRegion);
  let settled: Settled = { moved: [], features: [], cells: new Map(), repeats: new Int32Array() };
  const follow = (leading: readonly Positions[]) => {
    settled = settle(drawing, rows, movers, leading);
    const following = encode(knownBeforeDrawing(drawing, rows, settled.cells));
    for (const [index, positions] of settled.features) following[index] = { known: positions };
    return following;
  };
  const hasLeading = movers.length + choosers.length + plan.given.length > 0;
  const { context, independent } = drawing;
  const request = { rows, context, constraints, follow: hasLeading ? follow : undefined, independent, random };
  const drawn = await drawing.drawer.draw(frame, request);
  for (const [index, positions] of settled.features) drawn[index] = positions;

  const own = Array.from({ length: plan.own }, (_, place) => read(drawn, plan.leading + place));
  const { drawn: columns, extras } = map.join(own, asked);
  for (const [field, feature] of columns) if (feature) write(frame, field.name, rows, valuesOf(feature));
  for (const [{ name }, cells] of settled.cells) write(frame, name, rows, cells);
  if (plan.time) movers[0].confine();
  for (const column of plan.recurring)
    recur(frame, column, rows, valuesOf(read(drawn, frame.feature(recursName(column)))), settled.repeats);
  const openings = plan.balances.map((balance) =>
    balance.opensAtZero ? [] : valuesOf(read(drawn, frame.feature(startName(balance)))),
  );
  const addUp = () => plan.balances.map((balance, index) => carry(frame, balance, rows, openings[index]));
  addUp();
  const fixed = movers.filter(({ isTime, isCounter }) => isTime || isCounter).map(({ move }) => move.column);
  enforceRules(drawing, rows, { drawn: columns, extras }, fixed);
  const faults = [
    ...addUp(),
    ...movers.map((mover, index) => mover.faults(settled.moved[index])),
    ...brokenRules(frame, rows),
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

/** What follows from the leading features. */
interface Settled {
  /** For each move, its values, or NaN. */
  readonly moved: Float64Array[];
  /** Leading features as they are now that parents and times are chosen. */
  readonly features: [index: number, Positions][];
  /** Cells of the row's own columns. Undefined where they are still to be drawn. */
  readonly cells: Map<Field, (CellValue | undefined)[]>;
  /** The earlier row that each one repeats on schedule, or −1. */
  readonly repeats: Int32Array;
}

function settle(
  { frame, choosers, readers, random }: Drawing,
  rows: Rows,
  movers: Mover[],
  leading: readonly Positions[],
): Settled {
  const { time, schedule } = frame.plan;
  const features = choosers.flatMap((chooser) => chooser.choose(frame, rows, leading, random));
  const cells: Settled['cells'] = new Map();
  let repeats = new Int32Array();
  if (time?.isCensored) {
    const index = frame.feature(lastsName(time));
    movers[0].keepToEnd(valuesOf(readers[index](leading[index])));
  }
  if (time && schedule) {
    const index = frame.feature(dueName(time.column));
    const stands = valuesOf(readers[index](leading[index]));
    const due = dueAt(frame, rows);
    movers[0].keepTo(due.times, stands);
    repeats = due.rows.map((row, i) => (stands[i] === DUE.now && due.times[i] <= time.window[1] ? row : -1));
    for (const { column } of schedule.regular)
      cells.set(
        frame.field(column),
        frame.valuesAt(column, repeats).map((value, i) => (repeats[i] < 0 ? undefined : value)),
      );
  }
  const moved = movers.map((mover) => mover.values(leading, random));
  for (const [index, mover] of movers.entries()) {
    const field = frame.field(mover.move.column);
    const repeated = cells.get(field) ?? [];
    features.push(...mover.settled(leading, moved[index]));
    cells.set(
      field,
      Array.from(moved[index], (value, i) => repeated[i] ?? (Number.isNaN(value) ? undefined : value)),
    );
  }
  return { moved, features, cells, repeats };
}

/** The settled cells, and those that rules give from them and from the given columns. */
function knownBeforeDrawing({ frame, map }: Drawing, rows: Rows, settled: Settled['cells']): ColumnConstraints {
  const given = frame.plan.given.map(({ name }) => frame.field(name));
  const known: ColumnConstraints = new Map(
    [...knownCells(frame, given, rows)].map(([field, cells]) => [field, { known: cells }]),
  );
  for (const [field, values] of settled) {
    const cells =
      field.model &&
      featureOf(
        field.model,
        values.map((value) => value ?? null),
      );
    if (cells)
      known.set(field, { known: { cells, rows: Uint8Array.from(values, (value) => Number(value !== undefined)) } });
  }
  if (given.length === 0) return known;
  // A look-up says what a cell holds if it is filled, not that it is.
  const mayBeBlank = (field: Field) => frame.domains[frame.feature(field.name)]?.data.labels.some(field.isBlank);
  return new Map([...map.rules.deduce(known, rows.length)].filter(([field]) => known.has(field) || !mayBeBlank(field)));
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

/** An order or a formula with a given column cannot always be mended in the row's own cells. */
function brokenRules(frame: Frame, rows: Rows): Uint8Array[] {
  const { schema, given } = frame.plan;
  return schema.rules
    .filter((rule) => rule.kind !== 'never' && given.some(({ name }) => mentions(rule, name)))
    .map((rule) => breachOf(rule, frame.fields, ({ name }) => frame.valuesAt(name, rows)).rows);
}

/** An undefined value leaves its cell as it is. */
function write(frame: Frame, name: string, rows: Rows, values: readonly (CellValue | undefined)[]): void {
  const column = frame.values.get(name) ?? [];
  for (let i = 0; i < rows.length; i++)
    column[rows[i]] = values[i] === undefined ? column[rows[i]] : (values[i] ?? null);
}

/** Where a value is to come again, the one that was drawn gives way to the due row's, or to the nearest of the history's. */
function recur(frame: Frame, name: string, rows: Rows, flags: readonly CellValue[], repeats: Int32Array): void {
  const values = frame.values.get(name) ?? [];
  for (const [i, row] of rows.entries()) {
    const drawn = values[row];
    if (flags[i] !== RECURS.yes || drawn === null) continue;
    if (repeats[i] >= 0) {
      values[row] = values[repeats[i]];
      continue;
    }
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

/** Carries a balance forward. Gives 1 where it moves on beyond the real ones, or below zero where none is. */
function carry(frame: Frame, balance: Balance, rows: Rows, openings: readonly CellValue[]): Uint8Array {
  const field = frame.field(balance.column);
  const before = frame.numbersAt(balance.column, frame.before(rows));
  const values = stepsOf(frame, balance, rows).map((step, i) =>
    field.spellable(step + (frame.places[rows[i]] > 0 ? before[i] : Number(openings[i]) || 0)),
  );
  write(frame, balance.column, rows, [...values]);
  const ceiling = balance.domain.highs.at(-1) ?? Number.POSITIVE_INFINITY;
  const floor = Math.min(balance.domain.lows[0] ?? Number.NEGATIVE_INFINITY, 0);
  return Uint8Array.from(values, (value, i) =>
    Number((value < floor && !(value >= before[i])) || (value > ceiling && value > before[i])),
  );
}
