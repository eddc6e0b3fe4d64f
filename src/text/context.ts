import { z } from 'zod';
import { Bins, UNKNOWN } from '../encode/bins.js';
import { Domain, domainShape } from '../encode/domain.js';
import { fitDomain } from '../encode/fit-domain.js';
import { locate } from '../encode/positions.js';
import { countCodes, sum } from '../math/arrays.js';
import { Random } from '../math/random.js';
import { codecFor, columnShape } from '../schema/kinds/index.js';
import type { Table } from '../table/table.js';
import type { Corpus } from './corpus.js';
import type { Tokenised } from './vocabulary.js';

/** The columns that a text is written for, each with what may be released of it. */
export const contextShape = z.array(z.object({ column: columnShape, domain: domainShape }));
export type Context = z.infer<typeof contextShape>;

const BINS = { numbers: 8, labels: 100 };
/** Many columns together single out a row, which the network would use to learn its text by heart. */
const MOST_COLUMNS = 12;
/** A column is tested against this many of the commonest tokens. */
const TESTED_TOKENS = 1000;
/** A normal deviate that none of so many tests reaches by chance. */
const CLEAR_DEVIATE = 4.5;

/** The columns on which some word clearly depends, clearest first. */
export async function chooseContext(corpus: Corpus, { sequences }: Tokenised, random: Random): Promise<Context> {
  const used = sequences.map((tokens) => [...new Set(tokens)].filter((token) => token < TESTED_TOKENS));
  const scored = [];
  for (const column of corpus.columns) {
    const feature = (await codecFor(column)).parse(corpus.table.column(column.name));
    if (!feature) continue;
    const domain = fitDomain(feature, corpus.people, false, random);
    const bins = binsOf(domain);
    const evidence = dependence(bins.tokensAt(locate(domain, feature, random)), bins.count, used);
    if (evidence > 0) scored.push({ column, domain: domain.data, evidence });
  }
  const clearest = scored.sort((a, b) => b.evidence - a.evidence).slice(0, MOST_COLUMNS);
  return clearest.map(({ column, domain }) => ({ column, domain }));
}

/** Turns rows into the vectors that the network is conditioned on: a one for the bin of each cell that is known. */
export async function contextReader(context: Context) {
  const readers = await Promise.all(
    context.map(async ({ column, domain }) => ({
      column,
      codec: await codecFor(column),
      bins: binsOf(new Domain(domain)),
    })),
  );
  const size = sum(readers.map(({ bins }) => bins.count));
  return {
    size,
    /** `isRead` may leave cells out. A column that the table lacks is not known either. */
    vectorsOf(table: Table): (row: number, isRead?: () => boolean) => Float32Array {
      const tokens = readers.map(({ column, codec, bins }) => {
        const feature = table.names.includes(column.name) && codec.parse(table.column(column.name));
        // A value's place within its piece is random, but its bin is not.
        return feature ? bins.tokensAt(locate(bins.domain, feature, new Random())) : [];
      });
      return (row, isRead = () => true) => {
        const vector = new Float32Array(size);
        let offset = 0;
        for (const [index, { bins }] of readers.entries()) {
          const token = tokens[index][row] ?? UNKNOWN;
          if (token !== UNKNOWN && isRead()) vector[offset + token] = 1;
          offset += bins.count;
        }
        return vector;
      };
    },
  };
}

function binsOf(domain: Domain): Bins {
  return Bins.cut(domain, BINS.numbers, BINS.labels);
}

/** The sum of the G statistics of the tokens whose use clearly differs between bins. */
function dependence(bins: Int32Array, binCount: number, used: readonly (readonly number[])[]): number {
  const sizes = countCodes(bins, binCount);
  const [rows, freedom] = [sum(sizes), sizes.filter((size) => size > 0).length - 1];
  if (freedom < 1) return 0;
  const counts = new Float64Array(TESTED_TOKENS * binCount);
  for (const [row, bin] of bins.entries()) {
    for (const token of bin === UNKNOWN ? [] : used[row]) counts[token * binCount + bin]++;
  }
  // The chi-squared quantile, after Wilson and Hilferty.
  const spread = 2 / (9 * freedom);
  const clear = freedom * (1 - spread + CLEAR_DEVIATE * Math.sqrt(spread)) ** 3;
  const term = (seen: number, expected: number) => (seen > 0 ? 2 * seen * Math.log(seen / expected) : 0);
  let total = 0;
  for (let token = 0; token < TESTED_TOKENS; token++) {
    const own = counts.subarray(token * binCount, (token + 1) * binCount);
    const share = sum(own) / rows;
    const g = sum(
      own.map((seen, bin) => term(seen, share * sizes[bin]) + term(sizes[bin] - seen, (1 - share) * sizes[bin])),
    );
    if (g > clear) total += g - freedom;
  }
  return total;
}
