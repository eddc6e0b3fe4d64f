import { createHash } from 'node:crypto';
import { countCodes, sum } from '../math/arrays.js';
import { mix32 } from '../math/random.js';
import { indexEntries } from '../table/distinct.js';
import { entriesOf } from '../table/entries.js';
import type { Table } from '../table/table.js';
import { withoutColumns } from './drop.js';
import { COMMON_PEOPLE, type Labelled, type NumberFeature, roundTo } from './feature.js';
import { codecFor } from './kinds/index.js';
import { fifthPerson, type People, peopleOf, peoplePerCode, peoplePerValue } from './people/people.js';
import type { ColumnSchema, Schema } from './schema.js';

/** A value is a point mass if it has this share of a column's numbers. */
const POINT_MASS_SHARE = 0.03;

/**
 * Adds what lets a schema stand for public knowledge of similar tables: common categories, rounded ranges and point
 * masses. `source` records which table it came from, so that it is not passed off as public for that same table.
 */
export async function withPublicFacts(table: Table, schema: Schema, source = table): Promise<Schema> {
  const people = peopleOf(table, schema);
  const kept = withoutColumns(table, schema.drop);
  const columns: ColumnSchema[] = [];
  for (const [index, column] of schema.columns.entries()) {
    const codec = await codecFor(column);
    const feature = codec.replaced ? undefined : codec.parse(kept.columns[index]);
    const labelled = feature?.kind === 'number' ? feature.words : feature;
    columns.push({
      ...column,
      ...(labelled && { categories: commonLabels(labelled, people) }),
      ...(feature?.kind === 'number' && numberFacts(feature, people)),
    });
  }
  return { ...schema, columns, source: digestOf(source) };
}

/**
 * A short fingerprint of a table's cells, the same in any order of rows or columns. At 32 bits it tells tables apart
 * and says next to nothing about any row.
 */
export function digestOf(table: Table): string {
  const totals = table.columns.map((column) => {
    const entries = entriesOf(column);
    const { hashes } = indexEntries(entries);
    const counts = countCodes(column.codes, entries.length);
    let total = 0;
    for (let entry = 0; entry < counts.length; entry++)
      // Typed formats have null where CSV has an empty cell.
      if (counts[entry] > 0 && entries.at(entry)) total = (total + Math.imul(counts[entry], mix32(hashes[entry]))) | 0;
    return total >>> 0;
  });
  return createHash('sha256').update(totals.sort().join()).digest('hex').slice(0, 8);
}

function commonLabels({ labels, codes }: Labelled, people: People): string[] {
  const holders = peoplePerCode(codes, labels.length, people);
  return labels.filter((_, code) => holders[code] >= COMMON_PEOPLE).sort();
}

function numberFacts(
  { values, precision }: NumberFeature,
  people: People,
): Pick<ColumnSchema, 'range' | 'pointMasses'> {
  const distinct = peoplePerValue(values, people);
  const isCommon = (value: number) => distinct.people[distinct.values.indexOf(value)] >= COMMON_PEOPLE;
  const low = fifthPerson(values, people, 1);
  const high = fifthPerson(values, people, -1);
  if (!(low <= high)) return {};
  // An end that few people hold is rounded inwards and never left as it is. It keeps two digits of the range's length,
  // or two of its own: in a skewed column, the range's would round the low end past many of the rows.
  const inwards = (end: number, direction: number) => {
    const size = Math.min(high - low, Math.abs(end)) || 1;
    const decimals = Math.min(precision.decimals ?? 20, 1 - Math.floor(Math.log10(size)));
    const rounded = roundTo(end, { decimals });
    if (isCommon(end)) return end;
    return (rounded - end) * direction > 0 ? rounded : roundTo(rounded + direction * 10 ** -decimals, { decimals });
  };
  const range: [number, number] = [inwards(low, 1), inwards(high, -1)];
  const least = POINT_MASS_SHARE * sum(distinct.rows);
  const pointMasses = distinct.values.filter(
    (_, i) => distinct.rows[i] >= least && distinct.people[i] >= COMMON_PEOPLE,
  );
  return { ...(range[0] <= range[1] && { range }), ...(pointMasses.length > 0 && { pointMasses: [...pointMasses] }) };
}
