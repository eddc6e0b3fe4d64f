import { Bins } from '../../encode/bins.js';
import type { TrainingData } from '../../encode/training.js';
import { argmax, countCodes, indices, mean, sum } from '../../math/arrays.js';
import { argsort } from '../../math/sorting.js';
import { peoplePerCode } from '../../schema/people/people.js';
import { type NetworkColumns, TokenColumn } from './columns.js';

/** A label keeps its own token if it has this share of the weight of a shared one. */
const OWN_TOKEN = 0.75;
/** Of another column's labels, the commonest so many describe a label's rows. */
const TRAIT_LABELS = 12;
/** A trait counts where labels differ in it by this many deviations more than chance would make them. */
const LEAST_Z = 4;
/** Keeps a trait that the label decides entirely from outweighing all others. It is a share of the trait's variance. */
const LEAST_NOISE = 0.01;

/**
 * Where labels must share tokens, puts those together whose rows are alike in the other columns, so that each keeps
 * about its own level. A column whose labels do not differ is left as it is.
 */
export function shareTokensByBehaviour(data: TrainingData, { columns, context }: NetworkColumns): NetworkColumns {
  const all = [...columns, ...context];
  const positions = [...data.positions, ...(data.context?.positions ?? [])];
  for (const [index, { bins }] of all.entries()) {
    const labelTokens = [...indices(bins.count).subarray(bins.numberCount)];
    const crowded = labelTokens.filter((token) => bins.piecesOf(token).length > 1);
    if (crowded.length === 0) continue;
    const { labels, weights } = bins.domain.data;
    const light = OWN_TOKEN * mean(crowded.map((token) => bins.weight(token)));
    const isNamed = (piece: number) => typeof labels[piece - bins.domain.numberPieces] === 'string';
    const isShared = (token: number) =>
      crowded.includes(token) || (bins.weight(token) < light && isNamed(bins.piecesOf(token)[0]));
    const shared = labelTokens.filter(isShared);
    const pieces = shared.flatMap((token) => [...bins.piecesOf(token)]);

    const placeOf = new Map(pieces.map((piece, place) => [piece, place]));
    const places = Int32Array.from(positions[index], (position) => placeOf.get(Math.floor(position)) ?? -1);
    const holders = peoplePerCode(places, pieces.length, data.people);
    const profiles = all
      .flatMap((other, at) => (at === index ? [] : traitsOf(other, positions[at])))
      .flatMap((trait) => levelsOf(trait, places, holders));
    if (profiles.length === 0) continue;

    const clusters = cluster(
      profiles,
      Float64Array.from(pieces, (piece) => weights[piece]),
      shared.length,
    );
    const groups = [
      ...clusters.map((members) => members.map((place) => pieces[place])),
      ...labelTokens.filter((token) => !isShared(token)).map((token) => [...bins.piecesOf(token)]),
    ];
    const edges = [...bins.edges.subarray(0, bins.numberCount + 1)];
    for (const group of groups) edges.push(edges[edges.length - 1] + group.length);
    all[index] = new TokenColumn(new Bins(bins.domain, Int32Array.from(edges), Int32Array.from(groups.flat())));
  }
  return { columns: all.slice(0, columns.length), context: all.slice(columns.length) };
}

/** A number for each row. */
type Trait = (row: number) => number;

/** A column's score, and flags for its commonest labels. Many labels also give their token, as neighbours are alike. */
function traitsOf(column: TokenColumn, positions: Float64Array): Trait[] {
  const { bins, frequencies, ordered, scores } = column;
  const tokens = bins.tokensAt(positions);
  const labels = [...argsort(frequencies).reverse()].filter((token) => !ordered || token >= bins.numberCount);
  const traits = labels.slice(0, TRAIT_LABELS).map((token) => (row: number) => Number(tokens[row] === token));
  if (ordered) traits.push((row) => scores[column.codeAt(positions[row])]);
  else if (labels.length > TRAIT_LABELS) traits.push((row) => tokens[row]);
  return traits;
}

/**
 * Each label's mean of a trait, shrunk by how few people it rests on and measured against the spread inside a label.
 * Nothing if the labels do not differ in it. `places` is each row's label, or −1.
 */
function levelsOf(trait: Trait, places: Int32Array, holders: Float64Array): Float64Array[] {
  const counts = countCodes(places, holders.length);
  const totals = new Float64Array(holders.length);
  let squares = 0;
  for (let row = 0; row < places.length; row++) {
    if (places[row] < 0) continue;
    const value = trait(row);
    totals[places[row]] += value;
    squares += value * value;
  }
  const [rows, people, labels] = [sum(counts), sum(holders), holders.length];
  const centre = sum(totals) / rows;
  const offsets = totals.map((total, label) => (counts[label] > 0 ? total / counts[label] - centre : 0));
  const variance = squares / rows - centre ** 2;
  const explained = sum(offsets.map((offset, label) => counts[label] * offset ** 2)) / rows;
  const within = Math.max(((variance - explained) * people) / (people - labels), LEAST_NOISE * variance);
  const excess = sum(offsets.map((offset, label) => holders[label] * offset ** 2)) - labels * within;
  if (!(variance > 0 && excess > LEAST_Z * Math.sqrt(2 * labels) * within)) return [];
  const between = excess / people;
  return [offsets.map((offset, label) => (offset * between) / (between + within / holders[label]) / Math.sqrt(within))];
}

/** Divisive clustering: the group that is most spread along any one profile is cut at its mean, until there are `count`. */
function cluster(profiles: readonly Float64Array[], weights: Float64Array, count: number): number[][] {
  const groupOf = (members: number[]) => {
    const total = (term: (member: number) => number) => members.reduce((all, i) => all + weights[i] * term(i), 0);
    const centres = profiles.map((levels) => total((i) => levels[i]) / total(() => 1));
    const spreads = profiles.map((levels, axis) => total((i) => (levels[i] - centres[axis]) ** 2));
    const axis = argmax(spreads);
    const halves = [true, false].map((isLow) => members.filter((i) => profiles[axis][i] < centres[axis] === isLow));
    return { members, halves, spread: halves.every(({ length }) => length > 0) ? spreads[axis] : 0 };
  };
  const groups = [groupOf([...indices(weights.length)])];
  while (groups.length < count) {
    const widest = argmax(groups.map(({ spread }) => spread));
    if (groups[widest].spread === 0) break;
    groups.splice(widest, 1, ...groups[widest].halves.map(groupOf));
  }
  return groups.map(({ members }) => members);
}
