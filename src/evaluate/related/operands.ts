import { once } from '../../base/once.js';
import type { Feature } from '../../schema/feature.js';
import { tableIn } from '../../schema/related/structure.js';
import { asNumbers } from '../compared-tables.js';
import { quoted } from '../problems/wording.js';
import type { Linked, Side } from './linked-tables.js';

/** A column or key as numbers that a rule can compare, with NaN where it is missing. */
export interface Operand {
  readonly text: string;
  readonly columns: readonly string[];
  /** Only operands of one unit can be equal: an `amount`, a `label`, a `date` of some resolution, or a `key` of some table. */
  readonly unit: string;
  readonly dayLength?: number;
  /** What rounding explains. */
  readonly tolerance: number;
  valuesOn(side: Side): Float64Array;
}

/** A table's columns and keys. */
export function operandsOf(linked: Linked, name: string): Operand[] {
  const columns = linked.real[name].features.map((real, column): Operand => {
    const dayLength = linked.dayLengths.get(real.name);
    const isLabel = real.kind === 'category' && !real.labels.every((label) => Number.isFinite(Number(label)));
    const decimals = real.kind === 'number' && dayLength === undefined ? real.precision.decimals : undefined;
    return {
      text: `"${real.name}"`,
      columns: [real.name],
      unit: isLabel ? 'label' : dayLength === undefined ? 'amount' : `date ${dayLength}`,
      dayLength,
      tolerance: 1e-6 + (decimals === undefined || decimals <= 0 ? 0 : 10 ** -decimals),
      valuesOn: once(({ [name]: { features } }: Side) =>
        isLabel ? labelNumbers(features[column], bookOf(linked)) : asNumbers(features[column]).values,
      ),
    };
  });
  const keys = tableIn(linked.structure, name).links.map(({ columns, parent }, link): Operand => {
    const names = columns.map((column) => `${name}.${column}`);
    return {
      ...{ text: quoted(names), columns: names, unit: `key of ${parent}`, tolerance: 0 },
      valuesOn: once((side: Side) =>
        new Float64Array(side[name].parents[link]).map((row) => (row < 0 ? Number.NaN : row)),
      ),
    };
  });
  return [...columns, ...keys];
}

/** One number for each label, whichever table it is in. */
const bookOf = once((_: Linked) => new Map<string, number>());

function labelNumbers(feature: Feature, book: Map<string, number>): Float64Array {
  if (feature.kind === 'number') return feature.values;
  const numbers = feature.labels.map((label) => book.getOrInsert(label, book.size));
  return new Float64Array(feature.codes).map((code) => numbers[code] ?? Number.NaN);
}
