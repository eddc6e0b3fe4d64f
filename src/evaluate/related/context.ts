import { type Feature, NO_LABEL } from '../../schema/feature.js';
import { ownerOf, tableIn } from '../../schema/related/structure.js';
import { type FeatureTable, statesOf } from '../compared-tables.js';
import { derivedNumbers, isPersonal, type Linked, type LinkedTable, lookUp, type Side } from './linked-tables.js';

/** Parents of parents are followed this far. */
const MOST_HOPS = 2;

/** A row beside its owner and its neighbour, as a classifier sees it. */
export function inContext(linked: Linked, side: Side, name: string): FeatureTable {
  const table = side[name];
  const owner = ownerOf(linked.structure, name);
  const above = owner && isComparable(linked, owner.table) ? withReferred(linked, side, owner.table) : [];
  return [
    ...withReferred(linked, side, name),
    ...above.map((feature) => lookUp(feature, table.owners)),
    ...(hasSiblings(linked, name) ? [...cellsBefore(table), ...changes(table)] : []),
  ];
}

/** A row's own columns, and those of the rows that it refers to, its owner aside. */
export function withReferred(linked: Linked, side: Side, name: string, hops = MOST_HOPS): FeatureTable {
  const { links, owner } = tableIn(linked.structure, name);
  const referred = links.flatMap(({ parent }, link) => {
    const isOwner = owner?.table === name && owner.link === link;
    if (hops === 0 || isOwner || !isComparable(linked, parent)) return [];
    const features = withReferred(linked, side, parent, hops - 1);
    return features.map((feature) => lookUp(feature, side[name].parents[link], `${feature.name} of ${name}`));
  });
  return [...side[name].features, ...referred];
}

/**
 * Real and held-out subjects share the rows of a table that belongs to nobody. Where those are made up, a classifier
 * would tell every synthetic subject by its district or product, however good the generator.
 */
function isComparable({ structure, copied }: Linked, name: string): boolean {
  return isPersonal(tableIn(structure, name)) || copied.has(name);
}

export function hasSiblings({ real }: Linked, name: string): boolean {
  return real[name].previous.some((row) => row >= 0);
}

export function cellsBefore({ features, neighbours }: LinkedTable): FeatureTable {
  return features.map((feature) => lookUp(feature, neighbours, `previous ${feature.name}`));
}

/** How far each number has moved since the neighbouring row, and whether each label has. */
export function changes({ features, neighbours }: LinkedTable): FeatureTable {
  return features.map((feature): Feature => {
    const name = `change in ${feature.name}`;
    if (feature.kind === 'number') {
      const { values } = feature;
      return derivedNumbers(
        name,
        values.map((value, row) => (neighbours[row] < 0 ? Number.NaN : value - values[neighbours[row]])),
      );
    }
    const { codes } = statesOf(feature);
    const moved = neighbours.map((other, row) => (other < 0 ? NO_LABEL : Number(codes[row] !== codes[other])));
    return { kind: 'category', name, labels: ['same', 'changed'], codes: moved };
  });
}
