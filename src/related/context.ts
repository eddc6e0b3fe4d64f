import { Domain, type Positions } from '../encode/domain.js';
import { indices } from '../math/arrays.js';
import { calendarDate, daysInMonth } from '../schema/kinds/calendar.js';
import { OWNER, type Path } from './contents.js';
import { type Frame, positionsAt, type Rows } from './frame.js';
import { isInformative } from './links.js';
import { changeName } from './moves.js';

/** A feature that a table's generator reads and never draws. */
export interface ContextFeature {
  readonly domain: Domain;
  /** NaN where there is nothing to read. A row's history must be drawn up to it. */
  at(rows: Rows): Positions;
}

/** The nearest ancestors' features are read first, up to so many. */
const ANCESTOR_FEATURES = 48;
/** A table with at most so many features also reads those of the row before the last. */
const NARROW = 8;

/** Places in a history: each of the first, and then ever wider stretches. */
const PLACES = fixedDomain(
  'place',
  [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 32, 48, 64, 128, 256, 1024, 65_536],
);
const DAYS_TO_MONTH_END = fixedDomain('days to the end of the month', [...indices(32)]);
/** Mean ranks, from 0 to 1. */
const RANKS = fixedDomain(
  'mean rank',
  Array.from(indices(17), (step) => step / 16),
  false,
);

/** What a row is drawn from: its ancestors, its owner's rows in the tables drawn earlier, and its own history. */
export function contextOf(frame: Frame): ContextFeature[] {
  return [...ancestors(frame), ...siblings(frame), ...(frame.plan.hasHistories ? history(frame) : [])];
}

/** The features that vary, which are those that a generator sees. */
export function varying({ domains }: Frame): number[] {
  return domains.flatMap((domain, index) => (domain.varies ? [index] : []));
}

function ancestors(frame: Frame): ContextFeature[] {
  const features: ContextFeature[] = [];
  let path: Path = [];
  for (let above = frame.beyond(OWNER); above; above = above.beyond(OWNER)) {
    const way = [...path, OWNER];
    const { domains, positions } = above;
    for (const index of isInformative(above) ? varying(above) : [])
      features.push({
        domain: domains[index],
        at: (rows) => positionsAt(positions[index], frame.reach(way, rows).rows),
      });
    path = way;
  }
  return features.slice(0, ANCESTOR_FEATURES);
}

/** The owner's last row in each table of its that was drawn before this one. */
function siblings(frame: Frame): ContextFeature[] {
  const owner = frame.beyond(OWNER);
  const earlier = [...frame.world.frames.values()];
  return earlier
    .slice(0, earlier.indexOf(frame))
    .filter((sibling) => owner && sibling.beyond(OWNER) === owner && isInformative(sibling))
    .flatMap((sibling) => {
      const last = new Int32Array(owner?.rowCount ?? 0).fill(-1);
      for (const [row, its] of sibling.owners.entries()) if (its >= 0) last[its] = row;
      const rowsOf = (rows: Rows) => new Int32Array(rows).map((row) => last[frame.owners[row]] ?? -1);
      return ownFeatures(sibling).map((index) => ({
        domain: sibling.domains[index],
        at: (rows: Rows) => positionsAt(sibling.positions[index], rowsOf(rows)),
      }));
    })
    .slice(0, ANCESTOR_FEATURES / 4);
}

function history(frame: Frame): ContextFeature[] {
  const { domains, positions, plan } = frame;
  const own = varying(frame).filter((index) => index < plan.leading + plan.own);
  const lag = (back: number) =>
    own.map((index) => ({
      domain: domains[index],
      at: (rows: Rows) => positionsAt(positions[index], frame.before(rows, back)),
    }));
  return [
    numbers(PLACES, (rows) => Float64Array.from(rows, (row) => frame.places[row])),
    numbers(PLACES, (rows) => Float64Array.from(rows, (row) => frame.left[row])),
    ...lag(1),
    ...(own.length <= NARROW ? lag(2) : []),
    ...own.filter((index) => domains[index].numberPieces > 2).map((index) => meanRank(frame, index)),
    ...plan.balances.map(({ column, domain }) =>
      numbers(new Domain(domain), (rows) => frame.numbersAt(column, frame.before(rows))),
    ),
    ...pace(frame),
  ];
}

/** The time that each remaining gap has on average, and how far the row before was from the end of its month. */
function pace(frame: Frame): ContextFeature[] {
  const { time } = frame.plan;
  const gaps = time && frame.domains[frame.feature(changeName(time))];
  if (!gaps || gaps.numberPieces < 2) return [];
  const timesBefore = (rows: Rows) => frame.numbersAt(time.column, frame.before(rows));
  const room = numbers(gaps, (rows) =>
    timesBefore(rows).map((before, i) => (time.window[1] - before) / (frame.left[rows[i]] + 1)),
  );
  const { isDate, unit } = frame.field(time.column);
  const toMonthEnd = (before: number) => {
    const { year, month, day } = calendarDate(Math.floor(before * unit));
    return daysInMonth(year, month) - day;
  };
  return isDate ? [room, numbers(DAYS_TO_MONTH_END, (rows) => timesBefore(rows).map(toMonthEnd))] : [room];
}

/** The mean rank of a feature's numbers in all earlier rows, which holds a person's level however long the history. */
function meanRank(frame: Frame, index: number): ContextFeature {
  const domain = frame.domains[index];
  const { lows, highs } = domain.data;
  const [totals, counts] = [new Float32Array(frame.rowCount), new Float32Array(frame.rowCount)];
  return numbers(RANKS, (rows) =>
    Float64Array.from(rows, (row) => {
      if (frame.places[row] === 0) return Number.NaN;
      const position = frame.positions[index][row - 1];
      const piece = Math.floor(position);
      const isNumber = piece < domain.numberPieces;
      const rank = isNumber
        ? domain.massAt(lows[piece] === highs[piece] ? piece + 0.5 : position) / domain.numberMass
        : 0;
      totals[row] = totals[row - 1] + rank;
      counts[row] = counts[row - 1] + Number(isNumber);
      return totals[row] / counts[row];
    }),
  );
}

function ownFeatures(frame: Frame): number[] {
  const { leading, own } = frame.plan;
  return varying(frame).filter((index) => index >= leading && index < leading + own);
}

function numbers(domain: Domain, valuesAt: (rows: Rows) => Float64Array): ContextFeature {
  const place = (value: number) =>
    Number.isNaN(value) || domain.numberPieces === 0 ? Number.NaN : domain.positionOf(value, 0.5);
  return { domain, at: (rows) => valuesAt(rows).map(place) };
}

/** A domain that owes nothing to the data: one piece of equal weight between each two edges. */
function fixedDomain(name: string, edges: readonly number[], areWhole = true): Domain {
  const lows = Float64Array.from(edges.slice(0, -1));
  const highs = Float64Array.from(edges.slice(1), (edge) => edge - Number(areWhole));
  const weights = lows.map(() => 1);
  return new Domain({ name, kind: 'number', precision: {}, lows, highs, labels: [], weights, withheld: 0 });
}
