import { once } from '../base/once.js';
import { Domain, type Positions } from '../encode/domain.js';
import { indices } from '../math/arrays.js';
import { argsort } from '../math/sorting.js';
import { calendarDate, daysInMonth } from '../schema/kinds/calendar.js';
import { type Balance, type Move, OWNER, type Path } from './contents.js';
import { cousinCount, repeatsCousins } from './cousins.js';
import { notYetEchoed } from './echoes.js';
import { type Frame, positionsAt, type Rows } from './frame.js';
import { isInformative } from './links.js';
import { changeName, recursName } from './moves.js';
import { dueAt } from './schedule.js';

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

/** Shares are read of so many labels, in columns that have at most so many. */
const SHARES = { most: 10, pieces: 24 };
/** Rows with the same time are counted up to here. */
const LONGEST_TIE = 256;

const SHARE_LEVELS = fixedDomain('share', [0, 1e-6, 0.1, 0.3, 0.6, 1 - 1e-6, 1], false);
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

/** A distance in usual steps, after `asinh`. */
const EXCESSES = fixedDomain(
  'excess',
  Array.from(indices(25), (step) => step / 2 - 6),
  false,
);

/** What a row is drawn from: its ancestors, its owner's rows in the tables drawn earlier, and its own history. */
export function contextOf(frame: Frame): ContextFeature[] {
  const { idle, hasHistories, echoes } = frame.plan;
  return [
    ...ownersContext(frame).filter((_, place) => !idle.includes(place)),
    ...(hasHistories ? history(frame) : []),
    ...echoes.flatMap(({ table }, echo) =>
      table === frame.name ? [] : numbers(PLACES, (rows) => notYetEchoed(frame, echo, rows)),
    ),
    ...(repeatsCousins(frame.plan)
      ? [numbers(PLACES, (rows) => Float64Array.from(rows, (row) => cousinCount(frame, row)))]
      : []),
  ];
}

/** The part of that which is the same for all of an owner's rows. */
export function ownersContext(frame: Frame): ContextFeature[] {
  return [...ancestors(frame), ...siblings(frame)];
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
  // A row's counts and summaries are as much part of the history as its columns.
  const own = varying(frame).filter(
    (index) => !plan.recurring.some((column) => frame.feature(recursName(column)) === index),
  );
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
    ...plan.slow.map((move) => excess(frame, move)),
    ...labelShares(frame, own),
    ...due(frame),
    ...plan.balances.flatMap((balance) => balanceBefore(frame, balance)),
    ...pace(frame),
  ];
}

/** The time that each remaining gap has on average, how many rows share the last time, and how far the row before was from the end of its month. */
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
  const tied = numbers(PLACES, (rows) => {
    const times = frame.values.get(time.column) ?? [];
    return Float64Array.from(rows, (row) => {
      let back = 0;
      while (back < Math.min(frame.places[row], LONGEST_TIE) && times[row - back - 1] === times[row - 1]) back++;
      return back;
    });
  });
  const hasTies = gaps.data.lows[0] === 0;
  return [
    room,
    ...(hasTies ? [tied] : []),
    ...(isDate ? [numbers(DAYS_TO_MONTH_END, (rows) => timesBefore(rows).map(toMonthEnd))] : []),
  ];
}

/** How far a slow number lies from its history's mean. Without it the number walks off, where real ones turn back. */
function excess(frame: Frame, move: Move): ContextFeature {
  const changes = frame.domains[frame.feature(changeName(move))];
  const [low, high] = [0.1, 0.9].map((share) =>
    changes.valueAt(changes.positionAt(share * changes.numberMass, 0, changes.numberPieces)),
  );
  const values = frame.values.get(move.column) ?? [];
  const valueAt = (row: number) => (typeof values[row] === 'number' ? values[row] : Number.NaN);
  return runningMean(frame, EXCESSES, valueAt, (mean, row) =>
    Math.asinh((4 * (valueAt(row - 1) - mean)) / (high - low || 1)),
  );
}

/** A balance before the row, and the level round which it has moved so far. */
function balanceBefore(frame: Frame, { column, domain: data }: Balance): ContextFeature[] {
  const domain = new Domain(data);
  const rankAt = (row: number) => {
    const value = frame.values.get(column)?.[row];
    return typeof value === 'number' && domain.numberPieces > 0
      ? domain.massAt(domain.positionOf(value, 0.5)) / domain.numberMass
      : Number.NaN;
  };
  return [numbers(domain, (rows) => frame.numbersAt(column, frame.before(rows))), runningMean(frame, RANKS, rankAt)];
}

/** The row that is due again, and the time until then. */
function due(frame: Frame): ContextFeature[] {
  const { time, schedule } = frame.plan;
  if (!time || !schedule) return [];
  const dueFor = once((rows: Rows) => dueAt(frame, rows));
  const waits = (rows: Rows) =>
    frame.numbersAt(time.column, frame.before(rows)).map((now, i) => dueFor(rows).times[i] - now);
  const field = frame.field(time.column);
  const parts = field.split(field.model).map(({ name }) => frame.feature(name));
  return [
    numbers(frame.domains[frame.feature(changeName(time))], waits),
    ...ownFeatures(frame)
      .filter((index) => !parts.includes(index))
      .map((index) => ({
        domain: frame.domains[index],
        at: (rows: Rows) => positionsAt(frame.positions[index], dueFor(rows).rows),
      })),
  ];
}

/** How much of the history so far had each of the commonest labels. The generator's recall serves only their own column. */
function labelShares(frame: Frame, features: readonly number[]): ContextFeature[] {
  const { leading, time } = frame.plan;
  const labels = features
    .filter(
      (index) =>
        index >= leading && frame.domains[index].numberPieces === 0 && frame.domains[index].pieces <= SHARES.pieces,
    )
    .filter((index) => !time || !frame.domains[index].data.name.startsWith(`${time.column} (`))
    .flatMap((index) => {
      const { data, totalMass } = frame.domains[index];
      // The commonest label has the share that the others leave.
      return [...argsort(data.weights).subarray(0, -1)].map((piece) => ({
        index,
        piece,
        share: data.weights[piece] / totalMass,
      }));
    })
    .sort((a, b) => b.share - a.share)
    .slice(0, SHARES.most);
  return labels.map(({ index, piece }) =>
    runningMean(frame, SHARE_LEVELS, (row) => Number(Math.floor(frame.positions[index][row]) === piece)),
  );
}

/** The mean rank of a feature's numbers in all earlier rows, which holds a person's level however long the history. */
function meanRank(frame: Frame, index: number): ContextFeature {
  const domain = frame.domains[index];
  const { lows, highs } = domain.data;
  return runningMean(frame, RANKS, (row) => {
    const position = frame.positions[index][row];
    const piece = Math.floor(position);
    if (!(piece < domain.numberPieces)) return Number.NaN;
    return domain.massAt(lows[piece] === highs[piece] ? piece + 0.5 : position) / domain.numberMass;
  });
}

/** The mean of a score over each row's history. Rows must be asked about in their order. */
function runningMean(
  frame: Frame,
  domain: Domain,
  scoreOf: (row: number) => number,
  read = (mean: number, _row: number) => mean,
): ContextFeature {
  const [totals, counts] = [new Float32Array(frame.rowCount), new Float32Array(frame.rowCount)];
  return numbers(domain, (rows) => {
    const means = new Float64Array(rows.length).fill(Number.NaN);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (frame.places[row] === 0) continue;
      const score = scoreOf(row - 1);
      totals[row] = totals[row - 1] + (score || 0);
      counts[row] = counts[row - 1] + Number(!Number.isNaN(score));
      means[i] = read(totals[row] / counts[row], row);
    }
    return means;
  });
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
