import { take } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { firstEqualRows, type People, peoplePerCode } from '../../schema/people/people.js';
import { distinctCodes } from '../../table/distinct.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Column } from '../../table/table.js';
import { difference, mapEstimate, share, shareByPerson } from '../intervals.js';
import { beside, type Estimate, type Metric, NO_HOLDOUT, unmeasured } from '../metric.js';
import type { ReplacedColumnResult } from '../result.js';

const SERIAL_NUMBER = /^[^\d@]{0,12}(\d{1,15})$/;
// Serial numbers that fill this much of their range just count rows: any other table's will be the same.
const DENSE = 0.5;
/** Stands for nobody. Where the column itself tells people apart, all who hold it would pass for one person. */
const PLACEHOLDER = /^(?:0+|9{4,}|-1)(?:\.0+)?$/;

/** The values of a column of identifiers, names or text that could point to a real person. */
export class RareTexts {
  /** How often a value that was made up without seeing them equals one of them. */
  readonly chance: Estimate;
  private readonly texts = new Set<string>();

  constructor(column: Column, people: People) {
    const holders = peoplePerCode(distinctCodes(column), column.entries.length, people);
    let [held, shared, serials, lowest, highest] = [0, 0, 0, Infinity, -Infinity];
    for (const [entry, text] of column.entries.entries()) {
      if (holders[entry] === 0 || text === null || isMissingSpelling(text) || PLACEHOLDER.test(text)) continue;
      held += holders[entry];
      if (holders[entry] > 1 && holders[entry] <= COMMON_PEOPLE) shared += holders[entry];
      if (holders[entry] >= COMMON_PEOPLE) continue;
      this.texts.add(text.trim());
      const serial = Number(SERIAL_NUMBER.exec(text)?.[1]);
      if (serial >= 0) [serials, lowest, highest] = [serials + 1, Math.min(lowest, serial), Math.max(highest, serial)];
    }
    const density = serials > 0.9 * this.texts.size ? serials / (highest - lowest + 1) : 0;
    // Good and Turing: a new person's value is a real one about as often as a real person's is someone else's.
    const repeats = held > 0 ? share(shared, held) : { value: 0 };
    this.chance = density > repeats.value ? { value: density >= DENSE ? 1 : density } : repeats;
  }

  /** Gives the test of whether a row of `column` holds one of the values. */
  heldIn({ entries, codes }: Column): (row: number) => boolean {
    const isRare = entries.map((text) => text !== null && this.texts.has(text.trim()));
    return (row) => isRare[codes[row]];
  }
}

/** A table's columns of identifiers, names and text, and whose its rows are. */
export interface Identifiers {
  readonly replaced: readonly Column[];
  readonly people: People;
}

/**
 * For each replaced column, the share of synthetic rows that carry a rare real value, less the share due to chance. A
 * value counts once for each person, however many of their rows repeat it.
 */
export function copiedIdentifiers(
  real: Identifiers,
  synthetic: Identifiers,
  holdout?: Identifiers,
): { worst: Metric; columns: ReplacedColumnResult[] } {
  const columns = real.replaced.map((column, position) => {
    const rare = new RareTexts(column, real.people);
    const excess = ({ replaced, people }: Identifiers) => {
      const isReal = rare.heldIn(replaced[position]);
      const rows = firstEqualRows([people.ids, distinctCodes(replaced[position])]).filter(
        (first, row) => first === row,
      );
      const carrying = shareByPerson(take(people.ids, rows), (place) => isReal(rows[place]));
      return mapEstimate(difference(carrying, rare.chance), (gap) => Math.max(0, gap));
    };
    return { name: column.name, copied: beside(excess(synthetic), holdout ? excess(holdout) : NO_HOLDOUT) };
  });
  const [worst] = columns.map(({ copied }) => copied).sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  return { worst: worst ?? unmeasured('The table has no column of identifiers, names or free text.'), columns };
}
