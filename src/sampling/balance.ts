import { InputError } from '../base/errors.js';
import { cumulative, sum } from '../math/arrays.js';
import type { ModelContents } from '../model/contents.js';
import type { Condition } from '../schema/codec.js';
import { Table } from '../table/table.js';

export interface Balance {
  readonly column: string;
  /** By class, in any unit. Without them every class gets the same share. */
  readonly shares?: Readonly<Record<string, number>>;
}

const MAX_CLASSES = 100;

/** A plan and a share for each class. Without stated shares, every class in the pilot sample gets the same. */
export async function classesOf<Plan>(
  balance: string | Balance,
  pilotSample: AsyncIterable<Table>,
  planFor: (condition: Condition) => Plan,
): Promise<{ plan: Plan; share: number }[]> {
  const { column, shares }: Balance = typeof balance === 'string' ? { column: balance } : balance;
  const planOf = (value: string) => planFor({ column, test: 'in', values: [value] });
  if (shares) {
    const stated = Object.values(shares);
    if (!stated.every((share) => share >= 0 && Number.isFinite(share)) || sum(stated) === 0) {
      throw new InputError('option', `The shares of "${column}" must be numbers of 0 or more, and not all 0.`);
    }
    return Object.entries(shares).map(([value, share]) => ({ plan: planOf(value), share }));
  }

  const values = new Set<string>();
  for await (const table of pilotSample) for (const cell of table.cells(column)) if (cell) values.add(cell);
  // A stand-in for a rare category, or a spelling of a missing number, cannot be a condition and is skipped.
  const plans =
    values.size > MAX_CLASSES ? [] : [...values].sort().flatMap((value) => unlessInputError(() => planOf(value)));
  if (plans.length === 0) {
    throw new InputError(
      'option',
      `\`balance\` needs a column of 1 to ${MAX_CLASSES} classes, which "${column}" is not.`,
    );
  }
  return plans.map((plan) => ({ plan, share: 1 }));
}

/** How many of a block's rows each class gets, such that the totals stay within a row or two of their shares. */
export function rowsOfClasses(classes: readonly { share: number }[], firstRow: number, rows: number): number[] {
  const running = cumulative(classes.map(({ share }) => share));
  const upTo = (row: number) => running.map((share) => Math.round((share / running[classes.length]) * row));
  const [before, after] = [upTo(firstRow), upTo(firstRow + rows)];
  let given = 0;
  return classes.map((_, place) => {
    const count = Math.max(Math.min(after[place + 1] - before[place + 1], rows) - given, 0);
    given += count;
    return count;
  });
}

/** Shuffles the classes' rows together. Identifiers that have no feature keep their order, so row numbers count up. */
export function interleave(table: Table, { schema, domains }: ModelContents, order: Uint32Array): Table {
  const columns = table.take(order).columns.map((column, index) => {
    const stays = schema.columns[index].kind === 'identifier' && !domains.some(({ name }) => name === column.name);
    return stays ? table.columns[index] : column;
  });
  return new Table(columns, table.layout);
}

function unlessInputError<Result>(attempt: () => Result): Result[] {
  try {
    return [attempt()];
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
