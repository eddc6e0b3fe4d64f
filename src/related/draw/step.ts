import type { Positions } from '../../encode/domain.js';
import { locate } from '../../encode/positions.js';
import { REMEMBERED_ROWS } from '../../encode/training.js';
import type { Constraint } from '../../generators/generator.js';
import type { ColumnConstraints } from '../../rules/rule-set.js';
import { type CellValue, valuesOf } from '../../rules/values.js';
import { encodeConstraint } from '../../sampling/feature-sampler.js';
import { columnFeaturesAt } from '../columns.js';
import type { Balance } from '../contents.js';
import type { Frame, Rows } from '../frame.js';
import { movesOf, RECURS, recursName, startName, stepsOf, usualName } from '../moves.js';
import type { Drawing } from './drawing.js';
import { Mover } from './mover.js';
import { brokenRules, enforceRules, knownBeforeDrawing } from './rules.js';
import { type Settled, settle } from './settle.js';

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
  const hasLeading = plan.leading + plan.given.length > 0;
  const { context, independent } = drawing;
  const request = { rows, context, constraints, follow: hasLeading ? follow : undefined, independent, random };
  const drawn = await drawing.drawer.draw(frame, request);
  for (const [index, positions] of settled.features) drawn[index] = positions;

  const own = Array.from({ length: plan.own }, (_, place) => read(drawn, plan.leading + place));
  const { drawn: columns, extras } = map.join(own, asked);
  for (const [field, feature] of columns) if (feature) frame.write(field.name, rows, valuesOf(feature));
  for (const [{ name }, cells] of settled.cells) frame.write(name, rows, cells);
  if (plan.time) movers[0].confine();
  for (const column of plan.recurring.filter((name) => !frame.field(name).codec.replaced))
    recur(frame, column, rows, valuesOf(read(drawn, frame.feature(recursName(column)))), settled.repeats);
  for (const { column, by, values } of plan.usual) {
    const flags = valuesOf(read(drawn, frame.feature(usualName(column))));
    const usual = Array.from(drawn[frame.feature(by)], (position) => values[Math.floor(position)]);
    frame.write(
      column,
      rows,
      usual.map((value, i) => (flags[i] === RECURS.yes && !Number.isNaN(value) ? value : undefined)),
    );
  }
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
  frame.write(balance.column, rows, [...values]);
  const ceiling = balance.domain.highs.at(-1) ?? Number.POSITIVE_INFINITY;
  const floor = Math.min(balance.domain.lows[0] ?? Number.NEGATIVE_INFINITY, 0);
  return Uint8Array.from(values, (value, i) =>
    Number((value < floor && !(value >= before[i])) || (value > ceiling && value > before[i])),
  );
}
