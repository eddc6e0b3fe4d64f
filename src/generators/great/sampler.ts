import { InputError } from '../../base/errors.js';
import { type Bins, UNKNOWN } from '../../encode/bins.js';
import type { Positions } from '../../encode/domain.js';
import type { Decoder, Script } from '../../language/decoder.js';
import { mean, sum } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { Constraint, DrawRequest, Sampler } from '../generator.js';
import { bestGuesser } from '../shared/best-guess.js';
import { conditionsApart, holdTogether } from '../shared/joint-conditions.js';
import type { Clauses } from './sentences.js';
import { type Column, SentenceWriter } from './writer.js';

/** Each cell's bin, or `UNKNOWN`. */
type Row = Int32Array;

const BLOCK_ROWS = 512;
/** Of the short sentences from which a block's cells under several conditions are picked. */
const CANDIDATES = 2 * BLOCK_ROWS;

/** Draws rows as sentences. Known cells form the prompt, so sampling, imputing and conditioning are one job. */
export function sentenceSampler(decoder: Decoder, clauses: readonly Clauses[], binsOf: readonly Bins[]): Sampler {
  async function draw(request: DrawRequest): Promise<Positions[]> {
    const { random, constraints = [] } = request;
    if (request.guidance > 0)
      throw new InputError('option', 'great takes no `guidance`. Lower `settings.temperature`.');
    const columns = binsOf.map((bins, index): Column => {
      const region = constraints[index]?.allowedRegion;
      const shares = region ? bins.allowedShares(region) : new Float64Array(bins.count).fill(1);
      return { ...clauses[index], bins, frequencies: bins.frequencies(), shares };
    });
    const known = binsOf.map(
      (_, index) => constraints[index]?.known ?? new Float64Array(request.rows).fill(Number.NaN),
    );
    let rows = Array.from(
      { length: request.rows },
      (_, row): Row => Int32Array.from(binsOf, (bins, index) => bins.tokenAt(known[index][row])),
    );
    if (request.bestGuess) return bestGuesses(decoder, columns, constraints, rows, known, random);

    const conditioned = [...constraints.keys()].filter((index) => constraints[index].allowedRegion);
    if (conditioned.length > 0 && !constraints.some(({ known }) => known)) {
      rows = await meetConditions(decoder, columns, conditioned, request.rows, random);
    }
    const drawn = await decoder.run(rows.map((row) => ({ script: completed(columns, row, random.fork()) })));
    return binsOf.map((bins, index) =>
      known[index].map((position, row) =>
        Number.isNaN(position)
          ? bins.positionIn(drawn[row][index], random.uniform(), constraints[index]?.allowedRegion)
          : position,
      ),
    );
  }
  return { blockRows: BLOCK_ROWS, draw, release: decoder.release };
}

/** A writer that has been told a row's known cells, in random order. */
function promptedWith(columns: readonly Column[], row: Row, random: Random): SentenceWriter {
  const writer = new SentenceWriter(random);
  for (const index of random.choose(columns.length))
    if (row[index] !== UNKNOWN) writer.tell(columns[index], row[index]);
  return writer;
}

function* completed(columns: readonly Column[], given: Row, random: Random): Script<Row> {
  const writer = promptedWith(columns, given, random);
  const row = given.slice();
  for (const index of random.choose(columns.length)) {
    if (row[index] === UNKNOWN) row[index] = yield* writer.draw(columns[index]);
  }
  return row;
}

/**
 * Rows with only the conditioned cells filled. A later condition changes the odds of an earlier cell, so rows are
 * picked from many candidates, by each one's chance of meeting them all.
 */
async function meetConditions(
  decoder: Decoder,
  columns: readonly Column[],
  conditioned: readonly number[],
  rows: number,
  random: Random,
): Promise<Row[]> {
  const chanceAlone = (index: number) =>
    sum(columns[index].frequencies.map((p, bin) => p * columns[index].shares[bin]));
  const order = conditioned.toSorted((a, b) => chanceAlone(a) - chanceAlone(b));
  function* candidate(writer: SentenceWriter): Script<{ row: Row; chance: number }> {
    const row = new Int32Array(columns.length).fill(UNKNOWN);
    for (const index of order) row[index] = yield* writer.draw(columns[index]);
    return { row, chance: writer.chance };
  }
  const isAlone = order.length === 1;
  const candidates = await decoder.run(
    Array.from({ length: isAlone ? rows : CANDIDATES }, () => ({
      script: candidate(new SentenceWriter(random.fork())),
    })),
  );
  if (isAlone) return candidates.map(({ row }) => row);

  const chances = candidates.map(({ chance }) => chance);
  const domains = order.map((index) => columns[index].bins.domain);
  const chanceIfUnrelated = order.reduce((product, index) => product * chanceAlone(index), 1);
  if (!holdTogether(domains, mean(chances), chanceIfUnrelated)) throw conditionsApart(domains);
  return Array.from({ length: rows }, () => candidates[random.weighted(chances)].row);
}

/** Each open cell is predicted from the known ones alone. */
async function bestGuesses(
  decoder: Decoder,
  columns: readonly Column[],
  constraints: readonly Constraint[],
  rows: readonly Row[],
  known: readonly Positions[],
  random: Random,
): Promise<Positions[]> {
  const guessed = known.map((positions) => positions.slice());
  for (const [index, column] of columns.entries()) {
    const { bins } = column;
    const middles = Array.from({ length: bins.numberCount }, (_, bin) =>
      bins.domain.valueAt(bins.positionIn(bin, 0.5)),
    );
    const guess = bestGuesser(bins, middles, constraints[index]?.allowedRegion);
    const open = [...rows.keys()].filter((row) => rows[row][index] === UNKNOWN);
    const odds = await decoder.run(
      open.map((row) => ({ script: promptedWith(columns, rows[row], random.fork()).predict(column) })),
    );
    for (const [place, row] of open.entries()) guessed[index][row] = guess(odds[place]);
  }
  return guessed;
}
