import { countCodes, mean, sum } from '../../math/arrays.js';
import type { NumberFeature } from '../../schema/feature.js';
import { type TableStructure, tableIn } from '../../schema/related/structure.js';
import { measureDistributions } from '../distributions/measure.js';
import { type MeasureOptions, wants } from '../metric.js';
import { compare, isList, isPersonal, type Linked, type Side } from './linked-tables.js';
import type { LinkResult } from './result.js';
import { isWithin } from './samples.js';

/** How many rows refer to each parent, for every link. */
export async function measureChildren(linked: Linked, options: MeasureOptions): Promise<LinkResult[]> {
  const { structure } = linked;
  const links = structure.tables.flatMap((table) => table.links).length;
  const results: LinkResult[] = [];
  for (const table of structure.tables) {
    for (const [link, { columns, parent }] of table.links.entries()) {
      const meanOf = (side: Side) => mean(childCounts(linked, side, table, link).values) || 0;
      const sides =
        isList(linked, parent) || !wants(options, 'shape')
          ? undefined
          : compare(linked, parent, (side) => ({
              features: [childCounts(linked, side, table, link)],
              people: side[parent].subjects,
            }));
      const spell = (_: number, counts: readonly number[]) => counts.map((count) => String(Math.ceil(count)));
      results.push({
        table: table.name,
        columns,
        parent,
        isOwner: structure.tables.some(({ owner }) => owner?.table === table.name && owner.link === link),
        mean: { real: meanOf(linked.real), synthetic: meanOf(linked.synthetic) },
        children: sides ? (await measureDistributions(sides, spell, options, links)).columns[0] : null,
      });
    }
  }
  return results;
}

/**
 * The number of children as a column of the parent. Twice the customers may buy from the same products, so where the
 * parent belongs to nobody, the side with more children for each is thinned to match the other, by whole subjects.
 */
export function childCounts(linked: Linked, side: Side, table: TableStructure, link: number): NumberFeature {
  const { parent } = table.links[link];
  const countsOn = (one: Side, share = 1) => {
    const { parents, subjects } = one[table.name];
    // Other numbers than those by which large tables are sampled, or the two samples would be one.
    const kept = parents[link].filter((_, row) => isWithin(share, ~subjects.ids[row]));
    return countCodes(kept, one[parent].rows);
  };
  const density = (one: Side) => sum(countsOn(one)) / one[parent].rows;
  const isThinned = isPersonal(table) && !isPersonal(tableIn(linked.structure, parent));
  const share = isThinned ? Math.min(density(linked.real), density(linked.synthetic)) / density(side) : 1;
  return {
    kind: 'number',
    name: `number of ${table.name}`,
    values: countsOn(side, share || 1),
    precision: { decimals: 0 },
  };
}
