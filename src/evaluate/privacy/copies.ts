import { countCodes, mean, rowsWhere, select } from '../../math/arrays.js';
import { negativeBinomialTail, wilsonInterval } from '../../math/binomial.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { firstEqualRows, type People } from '../../schema/people/people.js';
import { asPeople, type ComparedTables, type FeatureTable, rowCount } from '../compared-tables.js';
import type { MeasureOptions } from '../metric.js';
import { crowdedMatches, LEAST_RATIO } from './crowding.js';
import { LEAST_SCORE, type Link, RecordLinker } from './linkage.js';

/** The real people whose rows a synthetic table copies. It holds counts and column names only. */
export interface Copies {
  /** Whether there are more than chance explains. If so, the table leaks. */
  readonly established: boolean;
  /** How many real people have a copy: a row that is identical, has slight noise, or differs in a few columns. */
  readonly people: number;
  /** How many of them have an identical one, in every learned column. */
  readonly exact: number;
  /** How many people as many honest rows would match as closely. */
  readonly chance: number;
  /** The columns in which the copies differ from their originals, commonest first, with the share of copies that do. */
  readonly columns: readonly { readonly name: string; readonly share: number }[];
}

/**
 * Links every synthetic row to the real person that it most resembles, and counts the people with close links. Chance is
 * measured by linking real rows to other people's, and held-out rows if there are any, so no holdout is needed.
 * An excess is then tried against the links of synthetic rows among themselves.
 * Where nothing is established, the counts are those of the kind of link that came nearest to it.
 */
export async function findCopies(sides: ComparedTables, options: MeasureOptions): Promise<Copies> {
  const { honest, links } = await linkToReal(sides, options);
  const test = new CopyTest(sides, honest);
  const rows = rowCount(sides.synthetic);
  const strata = test.run(links, rows);
  if (!strata.flat().some(({ established }) => established)) return test.summarise(strata);

  const among = await new RecordLinker(sides.synthetic, asPeople(rows, sides.syntheticPeople), options).leaveOneOut();
  const linked = new Set(links.map(({ row }) => row));
  // A row that is drawn twice, or two copies of one person, say nothing of how many rows are possible.
  const meetings = among.filter((link) => !isExact(link) && !linked.has(link.row) && !linked.has(link.realRow));
  const sizes = { real: rowCount(sides.real), synthetic: rows, fresh: rows - linked.size };
  const unlessCrowded = (excess: Excess): Excess => {
    if (!excess.established || excess.leastScore > CROWDED.mostScore) return excess;
    const resembles = (link: Link) => excess.kind(link) && link.score >= excess.leastScore / 2;
    const [matching, meeting] = [links, meetings].map((some) => some.filter(resembles).length);
    if (meeting > CROWDED.mostMeeting * sizes.fresh) return excess;
    const crowded = crowdedMatches({ ...sizes, matching, meeting });
    if (excess.links.length >= LEAST_RATIO * crowded) return excess;
    return { ...excess, established: false, chance: Math.min(crowded, excess.people) };
  };
  return test.summarise(strata.map((counts) => counts.map(unlessCrowded)));
}

/** The links of the synthetic rows, and those of honest rows to set them against. */
export async function linkToReal(sides: ComparedTables, options: MeasureOptions) {
  const { linker, honest } = await calibrateLinks(sides, options);
  return { honest, links: await linker.link(sides.synthetic) };
}

/** How closely honest rows link to the real table. */
export interface HonestLinks {
  readonly links: readonly Link[];
  /** How many rows were tried. */
  readonly rows: number;
  /** For each link, the first one between the same two people. Such links are not independent. */
  readonly pairs: Uint32Array;
}

export type RealTables = Omit<ComparedTables, 'synthetic'>;

export async function calibrateLinks(
  { real, holdout, people, holdoutPeople }: RealTables,
  options: MeasureOptions,
): Promise<{ linker: RecordLinker; honest: HonestLinks }> {
  const owners = asPeople(rowCount(real), people);
  const linker = new RecordLinker(real, owners, options);
  const heldOut = holdout ? await linker.link(holdout) : [];
  const heldOutRows = holdout ? rowCount(holdout) : 0;
  const isRepeat = repeatedRecords(linker, owners);
  const repeats = repeatsRecur(mean(isRepeat), heldOut, heldOutRows) ? await linker.linkRepeats(isRepeat) : [];
  const own = [...(await linker.leaveOneOut()), ...repeats];
  const links = [...own, ...heldOut];
  const from = Int32Array.from(links, ({ row }, i) =>
    i < own.length ? owners.ids[row] : owners.count + (holdoutPeople?.[row] ?? row),
  );
  const to = Int32Array.from(links, ({ realRow }) => owners.ids[realRow]);
  const pairs = firstEqualRows([Math.min, Math.max].map((pick) => from.map((person, i) => pick(person, to[i]))));
  return { linker, honest: { links, rows: rowCount(real) + heldOutRows, pairs } };
}

/** Links of one kind, against chance. */
export interface Excess {
  readonly kind: (link: Link) => boolean;
  readonly leastScore: number;
  readonly links: readonly Link[];
  readonly people: number;
  readonly chance: number;
  readonly pValue: number;
  readonly established: boolean;
}

/** How many honest links reach a score, between how many pairs of people, and how many reach half of it. */
interface Chance {
  readonly links: number;
  readonly pairs: number;
  readonly fainter: number;
}

/** Links are counted by kind and by score: exact copies stand out in the strictest count, and noisy ones in a looser one. */
const KINDS: readonly ((link: Link) => boolean)[] = [
  isExact,
  ({ differing }) => differing.length <= 1,
  ({ differing }) => differing.length <= 2,
  ({ replaced }) => replaced === 0,
  ({ replaced }) => replaced <= 2,
  () => true,
];
const LEAST_SCORES = [1, 1.5, 2, 3, 4, 6, 9, 14, 20, 30, 50].map((factor) => factor * LEAST_SCORE);
/** For each of those counts. They overlap, so that an honest table fails one of them far less often than their sum. */
export const SIGNIFICANCE = 1e-4;
/**
 * A handful of links can never be significant by their count, but each can be by its odds, which must exceed the number
 * of rows tried by the factor `odds`. Related columns inflate the odds, so chance is taken from honest links with as
 * little as half the score. Real tables hold the odd duplicate, so it takes `exact` identical rows beyond the least
 * ratio to that chance, or `near` other rows where there is no such link.
 */
const CONCLUSIVE = { odds: 20, exact: 4, near: 5 };
/** Crowding explains no links with a higher score. Where a larger share of rows meet, the generator repeats itself. */
const CROWDED = { mostScore: 15, mostMeeting: 0.5 };
/** Real rows that agree with each other are linked in both directions. */
const LINKS_PER_PAIR = 2;
/** The largest of many counts gains about this many people by luck. */
const STRAY_PEOPLE = 2;
/** Columns that differ in fewer of the copies are not listed. */
const LISTED_SHARE = 0.2;

/** Tests the links of any table against those of honest rows. */
export class CopyTest {
  private readonly real: FeatureTable;
  private readonly owners: People;
  /** By stratum. */
  private readonly chances = new Map<number, Chance[][]>();

  constructor(
    { real, people }: RealTables,
    private readonly honest: HonestLinks,
  ) {
    this.real = real;
    this.owners = asPeople(rowCount(real), people);
  }

  /**
   * Tests the links of a table of `rows` rows, once for each kind of link. Real rows that occur once, twice and so on
   * are tested apart (Good and Turing): that every row occurs twice does not make a third copy likely.
   */
  run(links: readonly Link[], rows: number): Excess[][] {
    return Array.from(Map.groupBy(links, stratumOf), ([stratum, found]) => {
      const chances = this.chances.getOrInsertComputed(stratum, () => this.chancesIn(stratum));
      return KINDS.flatMap((kind, k) =>
        atEachScore(found.filter(kind)).map((close, i) => ({
          ...this.compare(close, chances[k][i], LEAST_SCORES[i], rows),
          kind,
        })),
      );
    });
  }

  summarise(strata: readonly (readonly Excess[])[]): Copies {
    const leaking = strata.filter((counts) => counts.some((excess) => excess.established));
    const established = leaking.length > 0;
    const chosen = established
      ? leaking.map(fullestCount)
      : strata
          .flat()
          .sort((a, b) => a.pValue - b.pValue)
          .slice(0, 1);
    const links = chosen.flatMap((excess) => excess.links);
    const differing = new Float64Array(this.real.length);
    for (const link of links) for (const column of link.differing) differing[column]++;
    return {
      established,
      people: this.peopleIn(links),
      exact: this.peopleIn(links.filter(isExact)),
      chance: chosen.reduce((total, { chance }) => total + chance, 0),
      columns: this.real
        .map(({ name }, column) => ({ name, share: differing[column] / links.length }))
        .filter(({ share }) => share >= LISTED_SHARE)
        .sort((a, b) => b.share - a.share),
    };
  }

  /** By kind, then by least score. */
  private chancesIn(stratum: number): Chance[][] {
    const { links, pairs } = this.honest;
    const own = rowsWhere(links.length, (i) => stratumOf(links[i]) === stratum);
    return KINDS.map((kind) => {
      const ofKind = select(own, (i) => kind(links[i]));
      const [scores, bestOfPair] = [new Float64Array(ofKind.length), new Float64Array(links.length)];
      for (let place = 0; place < ofKind.length; place++) {
        const i = ofKind[place];
        scores[place] = links[i].score;
        bestOfPair[pairs[i]] = Math.max(bestOfPair[pairs[i]], scores[place]);
      }
      return LEAST_SCORES.map((least) => ({
        links: countFrom(scores, least),
        pairs: countFrom(bestOfPair, least),
        fainter: countFrom(scores, least / 2),
      }));
    });
  }

  private compare(links: readonly Link[], honest: Chance, leastScore: number, rows: number) {
    const people = this.peopleIn(links);
    const chance = (honest.links * rows) / this.honest.rows;
    // The exact test of two Poisson counts, in which each pair of people is one event.
    const odds = (((honest.links + LINKS_PER_PAIR) / (honest.pairs + 1)) * rows) / this.honest.rows;
    const pValue = negativeBinomialTail(people, honest.pairs + 1, odds / (1 + odds));
    const fainter = (honest.fainter * rows) / this.honest.rows;
    const isConclusive =
      leastScore >= Math.log(CONCLUSIVE.odds * rows) &&
      (links.every(isExact)
        ? people >= CONCLUSIVE.exact + LEAST_RATIO * fainter
        : people >= CONCLUSIVE.near && fainter === 0);
    const established = isConclusive || (pValue < SIGNIFICANCE && people >= LEAST_RATIO * chance);
    return { leastScore, links, people, pValue, established, chance: Math.min(chance, this.owners.count) };
  }

  private peopleIn(links: readonly Link[]): number {
    return new Set(links.map(({ realRow }) => this.owners.ids[realRow])).size;
  }
}

function stratumOf({ repeats }: Link): number {
  return Math.min(repeats, COMMON_PEOPLE);
}

/** For each of the least scores, the links that reach it. */
function atEachScore(links: readonly Link[]): (readonly Link[])[] {
  let left = links;
  return LEAST_SCORES.map((least) => {
    left = left.filter(({ score }) => score >= least);
    return left;
  });
}

function countFrom(scores: Float64Array, least: number): number {
  let count = 0;
  for (let i = 0; i < scores.length; i++) if (scores[i] >= least) count++;
  return count;
}

/** The strictest count that takes in about as many people beyond chance as any does. */
function fullestCount(counts: readonly Excess[]): Excess {
  const netPeople = counts.map(({ people, chance }) => people - LEAST_RATIO * chance);
  const most = Math.max(...netPeople);
  return counts[netPeople.findIndex((net) => net >= most - STRAY_PEOPLE)];
}

export function isExact({ differing }: Link): boolean {
  return differing.length === 0;
}

/**
 * Marks the identical rows that count as one person's. They count towards chance, since a table that repeats some of its
 * records would also share some with a fresh table from the same source.
 */
function repeatedRecords({ distinct }: RecordLinker, { ids, count }: People): Uint8Array {
  const rowsOfPerson = countCodes(ids, count);
  return Uint8Array.from(distinct.ofRow, (record, row) => {
    const rows = distinct.rowCounts[record];
    return Number(rows > 1 && distinct.peopleCounts[record] === 1 && rowsOfPerson[ids[row]] === rows);
  });
}

/** False if the holdout has far fewer of the real records than their repeats predict, as after a split by person. */
function repeatsRecur(share: number, heldOut: readonly Link[], heldOutRows: number): boolean {
  const identical = heldOut.filter(isExact).length;
  return heldOutRows === 0 || wilsonInterval(identical / heldOutRows, heldOutRows, 3)[1] >= share / 2;
}
