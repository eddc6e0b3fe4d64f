import { reportProgress } from '../../base/task.js';
import { clamp, countCodes, indices, take } from '../../math/arrays.js';
import { negativeBinomialTail } from '../../math/binomial.js';
import { COMMON_PEOPLE, type Feature } from '../../schema/feature.js';
import { tableIn } from '../../schema/related/structure.js';
import { asNumbers, type FeatureTable } from '../compared-tables.js';
import { chainHashes, Distinct, hashRows } from '../geometry/hashes.js';
import type { MeasureOptions } from '../metric.js';
import { type Copies, SIGNIFICANCE } from '../privacy/copies.js';
import { crowdedMatches, LEAST_RATIO } from '../privacy/crowding.js';
import { derivedNumbers, isList, type Linked, type LinkedTable, lookUp, type Side } from './linked-tables.js';

export interface CopiedRuns {
  readonly copies: Copies;
  /** The synthetic subjects that repeat a run which honest subjects hardly ever do, and the honest subjects that do. */
  readonly synthetic: ReadonlySet<number>;
  readonly honest: ReadonlySet<number>;
}

/** Runs are followed up to this many rows. */
const LONGEST = 24;
/** Each search leaves out one column, or a few at once in a table that is wide or long. */
const SEARCHES = { fewest: 2, most: 12, rows: 4e6 };
/** A kind of run singles a person out if no more than this share of honest subjects have one. */
const HONEST_SHARE = 0.001;
/** With fewer honest subjects, that none of them has a kind of run says little. */
const FEWEST_HONEST = 40;
/**
 * A handful of matches is never significant by its count. It establishes a leak all the same where it is this many
 * people beyond the least ratio to the chance of a run that is shorter by half, or by this many rows. The chance
 * that the decline of shorter runs predicts will do as well.
 */
const CONCLUSIVE = { people: 5, rows: 8 };
/** The decline is measured from a length that `subjects` honest ones reach. Longer runs are more regular, so it slows. */
const DECLINE = { subjects: 10, slowing: 2 };

/** For each subject, the longest run of its rows that one to four other real subjects have too. */
interface Matches {
  readonly lengths: Uint8Array;
  /** One of those subjects. */
  readonly originals: Int32Array;
}

/** The test of the runs of one length, in the search that leaves out some columns. */
type Stratum = ReturnType<typeof testRuns> & { omitted: string[]; matches: Matches[]; length: number };

/**
 * Finds runs of rows that repeat a real subject's. Dates count only by their gaps, and each column is left out in turn,
 * so new keys, shifted dates or a replaced column hide nothing. Chance is how often real and held-out subjects repeat
 * each other's runs.
 */
export async function findCopiedRuns(
  linked: Linked,
  name: string,
  options: MeasureOptions,
): Promise<CopiedRuns | undefined> {
  const sides = [linked.real, linked.synthetic, ...(linked.holdout ? [linked.holdout] : [])];
  const tables = sides.map((side) => side[name]);
  const columns = comparedColumns(linked, sides, name);
  const width = columns[0].length;
  if (width === 0 || tables[0].sequence.length === 0) return undefined;
  const rows = tables.reduce((total, table) => total + table.rows, 0);
  const parts = Math.min(width, clamp(Math.floor(SEARCHES.rows / rows), SEARCHES.fewest, SEARCHES.most));
  const exposures = tables.map(exposureOf);

  const strata: Stratum[] = [];
  for (let part = -1; part < (width > 1 ? parts : 0); part++) {
    await reportProgress(options);
    const isKept = (_: unknown, column: number) => column % parts !== part;
    const kept = columns.map((side) => side.filter(isKept));
    const matches = matchRuns(tables, kept);
    const omitted = columns[0].flatMap((column, index) => (isKept(column, index) ? [] : column.name));
    const tests = Array.from({ length: LONGEST }, (_, place) => testRuns(matches, exposures, place + 1));
    const crowded = crowdedRuns(
      tables,
      kept,
      tests.map(({ established }) => established),
    );
    for (const [place, test] of tests.entries()) {
      // A subject's longest run counts at every shorter length too.
      const most = Math.max(...crowded.slice(place));
      const isExplained = test.established && test.people < LEAST_RATIO * most;
      const explained = { established: false, isTelling: false, chance: Math.min(most, test.people) };
      strata.push({ omitted, matches, length: place + 1, ...test, ...(isExplained && explained) });
    }
  }

  // The shortest run that no honest subject has is so by luck, and fresh subjects would. One row more is safe.
  const flagged = strata.filter(
    ({ established, isTelling, length }, place) =>
      established || (isTelling && (length === 1 || strata[place - 1].isTelling)),
  );
  const subjectsIn = (side: number) => {
    const subjects = new Set<number>();
    for (const [matches, own] of Map.groupBy(flagged, (stratum) => stratum.matches))
      for (const subject of reaching(matches[side], own[0].length)) subjects.add(subject);
    return subjects;
  };
  const leaking = strata.filter(({ established }) => established);
  const net = ({ people, chance }: Stratum) => people - LEAST_RATIO * chance;
  const [best] =
    leaking.length > 0 ? leaking.sort((a, b) => net(b) - net(a)) : strata.sort((a, b) => a.pValue - b.pValue);
  const whole = strata.find(({ omitted, length }) => omitted.length === 0 && length === best.length)?.people ?? 0;
  const differing = 1 - whole / best.people;
  return {
    copies: {
      ...{
        established: best.established,
        people: best.people,
        exact: Math.min(whole, best.people),
        chance: best.chance,
      },
      columns: differing > 0.5 ? best.omitted.map((column) => ({ name: column, share: differing })) : [],
    },
    synthetic: subjectsIn(1),
    honest: subjectsIn(linked.holdout ? 2 : 0),
  };
}

/** A column by its own cells, or by the gap from the row before. */
interface Compared {
  readonly name: string;
  readonly feature: Feature;
  readonly isGap: boolean;
}

function comparedColumns(linked: Linked, sides: readonly Side[], name: string): Compared[][] {
  const { links } = tableIn(linked.structure, name);
  return sides.map(({ [name]: { features, previous, parents } }) => [
    ...features.map((feature) => {
      const isGap = linked.dayLengths.has(feature.name) || linked.orders.get(name) === feature.name;
      if (!isGap) return { name: feature.name, feature, isGap };
      const [now, before] = [feature, lookUp(feature, previous)].map((one) => asNumbers(one).values);
      return {
        name: feature.name,
        feature: derivedNumbers(
          '',
          now.map((value, row) => value - before[row]),
        ),
        isGap,
      };
    }),
    // Where a parent is copied whole, its rows are in the same places on every side.
    ...links.flatMap(({ parent, columns }, link) =>
      linked.copied.has(parent) &&
      !isList(linked, parent) &&
      sides.every((side) => side[parent].rows === sides[0][parent].rows)
        ? {
            name: `${name}.${columns.join(', ')}`,
            feature: derivedNumbers('', new Float64Array(parents[link])),
            isGap: false,
          }
        : [],
    ),
  ]);
}

/** Grows every run a row at a time, and drops it once no one else has it. The real side comes first. */
function matchRuns(tables: readonly LinkedTable[], columns: readonly Compared[][]): Matches[] {
  const sides = tables.map((table, side) => {
    const { cells, steps, subjects } = hashesOf(table, columns[side]);
    const { count } = table.subjects;
    const runs = { starts: indices(cells.length), hashes: cells };
    return { steps, subjects, runs, lengths: new Uint8Array(count), originals: new Int32Array(count) };
  });
  const [real] = sides;
  for (let length = 1; length <= LONGEST && real.runs.starts.length > 0; length++) {
    const holders = take(real.subjects, real.runs.starts);
    const distinct = new Distinct(real.runs.hashes, { ids: holders, count: real.lengths.length + 1 });
    const isShared = distinct.peopleCounts.map((people) => Number(people > 1));
    // The real runs come last, once it is known which of them the other sides have.
    for (const side of sides.toReversed()) {
      const { starts, hashes } = side.runs;
      let kept = 0;
      for (let run = 0; run < starts.length; run++) {
        const found = side === real ? distinct.ofRow[run] : distinct.find(hashes[run]);
        if (found < 0 || (side === real && !isShared[found])) continue;
        isShared[found] = 1;
        const others = distinct.peopleCounts[found] - Number(side === real);
        if (others > 0 && others < COMMON_PEOPLE) {
          side.lengths[side.subjects[starts[run]]] = length;
          side.originals[side.subjects[starts[run]]] = holders[distinct.firstRows[found]];
        }
        const next = side.steps[starts[run] + length];
        if (!(next >= 0)) continue;
        hashes[kept] = chainHashes(hashes[run], next);
        starts[kept++] = starts[run];
      }
      side.runs = { starts: starts.subarray(0, kept), hashes: hashes.subarray(0, kept) };
    }
  }
  return sides.map(({ lengths, originals }) => ({ lengths, originals }));
}

/** For each row in sequence, the hash with which it starts a run, the one with which it goes on with one, and its subject. */
function hashesOf({ rows, sequence, previous, subjects }: LinkedTable, columns: readonly Compared[]) {
  const [cells, gaps] = [false, true].map((isGap) => {
    const features: FeatureTable = columns.flatMap((column) => (column.isGap === isGap ? column.feature : []));
    return take(features.length > 0 ? hashRows(features) : new Float64Array(rows), sequence);
  });
  // The first row of a run may have any gap before it.
  const steps = cells.map((hash, place) =>
    previous[sequence[place]] < 0 ? Number.NaN : chainHashes(hash, gaps[place]),
  );
  return { cells, steps, subjects: take(subjects.ids, sequence) };
}

interface Run {
  hash: number;
  /** The place in sequence of the row after it. */
  next: number;
  readonly subject: number;
}

/** For each length from 1 that is wanted, how many synthetic runs are real ones only because few runs are possible. */
function crowdedRuns(
  tables: readonly LinkedTable[],
  columns: readonly Compared[][],
  isWanted: readonly boolean[],
): number[] {
  const crowded = isWanted.map(() => 0);
  const longest = isWanted.lastIndexOf(true) + 1;
  if (longest === 0) return crowded;
  const sides = tables.slice(0, 2).map((table, side) => {
    const { cells, steps, subjects } = hashesOf(table, columns[side]);
    return {
      steps,
      runs: Array.from(cells, (hash, start): Run => ({ hash, next: start + 1, subject: subjects[start] })),
    };
  });
  for (let place = 0; place < longest; place++) {
    if (isWanted[place]) crowded[place] = crowdedAmong(sides[0].runs, sides[1].runs);
    for (const side of sides) {
      side.runs = side.runs.filter(({ next }) => side.steps[next] >= 0);
      for (const run of side.runs) run.hash = chainHashes(run.hash, side.steps[run.next++]);
    }
  }
  return crowded;
}

function crowdedAmong(real: readonly Run[], synthetic: readonly Run[]): number {
  const known = new Set(real.map(({ hash }) => hash));
  const fresh = synthetic.filter(({ hash }) => !known.has(hash));
  const alike = Map.groupBy(fresh, ({ hash }) => hash);
  const meeting = fresh.filter(({ hash, subject }) => alike.get(hash)?.some((other) => other.subject !== subject));
  const sizes = { real: real.length, synthetic: synthetic.length, fresh: fresh.length };
  return crowdedMatches({ ...sizes, matching: synthetic.length - fresh.length, meeting: meeting.length });
}

/** For each length, how many runs and how many subjects could match. */
function exposureOf({ sequence, owners, subjects }: LinkedTable) {
  const sizes = countCodes(
    owners,
    owners.reduce((count, owner) => Math.max(count, owner + 1), 0),
  );
  const longest = new Uint8Array(subjects.count);
  for (const row of sequence)
    longest[subjects.ids[row]] = clamp(sizes[owners[row]], longest[subjects.ids[row]], LONGEST);
  return Array.from({ length: LONGEST + 1 }, (_, length) => ({
    runs: sizes.reduce((total, size) => total + Math.max(0, size - length + 1), 0),
    subjects: longest.filter((size) => size >= length).length,
  }));
}

function testRuns(matches: readonly Matches[], exposures: readonly ReturnType<typeof exposureOf>[], length: number) {
  /** The real subjects and the held-out ones together, with a weight for the real. */
  const honestly = (count: (side: number) => number, weight = 1) =>
    weight * count(0) + (matches.length > 2 ? count(2) : 0);
  const matched = (least: number, weight?: number) => honestly((side) => reaching(matches[side], least).length, weight);
  const ratioOf = (weight?: number) =>
    Math.max(
      ...(['runs', 'subjects'] as const).map(
        (unit) => exposures[1][length][unit] / honestly((side) => exposures[side][length][unit], weight),
      ),
    );
  const subjects = honestly((side) => exposures[side][length].subjects);
  const people = new Set(take(matches[1].originals, reaching(matches[1], length))).size;
  const honest = matched(length);
  const isTelling = honest <= HONEST_SHARE * subjects && subjects >= FEWEST_HONEST;
  if (people === 0) return { people, chance: 0, pValue: 1, established: false, isTelling };
  // The exact test of two Poisson counts. Real subjects match in pairs, and each pair is one event.
  const odds = ratioOf(1 / 2);
  const pValue = negativeBinomialTail(people, Math.ceil(matched(length, 1 / 2)) + 1, odds / (1 + odds));
  const shorter = matched(Math.max(Math.ceil(length / 2), length - CONCLUSIVE.rows));
  const [chance, fainter] = [honest, Math.min(shorter, extrapolated(matched, length))].map(
    (count) => count * ratioOf(),
  );
  const isConclusive = isTelling && length > 1 && people >= CONCLUSIVE.people + LEAST_RATIO * fainter;
  const established = isConclusive || (pValue < SIGNIFICANCE && people >= LEAST_RATIO * chance);
  return { people, chance, pValue, established, isTelling };
}

/** How many honest subjects should match for `length` rows, going by how each further row thins out the shorter matches. */
function extrapolated(matched: (length: number) => number, length: number): number {
  let [expected, decline] = [matched(1), 1];
  for (let next = 2; next <= length; next++) {
    const [before, now] = [matched(next - 1), matched(next)];
    if (before >= DECLINE.subjects) decline = Math.min(1, (DECLINE.slowing * (now + 1)) / before);
    expected = Math.max(now, decline * (before >= DECLINE.subjects ? before : expected));
  }
  return expected;
}

function reaching({ lengths }: Matches, least: number): Uint32Array {
  const subjects: number[] = [];
  for (let subject = 0; subject < lengths.length; subject++) if (lengths[subject] >= least) subjects.push(subject);
  return Uint32Array.from(subjects);
}
