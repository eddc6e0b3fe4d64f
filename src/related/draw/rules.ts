import { breachOf } from '../../rules/breaches.js';
import type { Field } from '../../rules/fields.js';
import type { ColumnConstraints, ColumnFeatures } from '../../rules/rule-set.js';
import { featureOf, valuesOf } from '../../rules/values.js';
import type { Feature } from '../../schema/feature.js';
import { columnFeaturesAt, mentions, settledColumns } from '../columns.js';
import type { Frame, Rows } from '../frame.js';
import type { Drawing } from './drawing.js';
import type { Settled } from './settle.js';

/** The settled cells, and those that rules give from them and from the given columns. */
export function knownBeforeDrawing({ frame, map }: Drawing, rows: Rows, settled: Settled['cells']): ColumnConstraints {
  const given = frame.plan.given.map(({ name }) => frame.field(name));
  const known: ColumnConstraints = new Map(
    [...knownCells(frame, given, rows)].map(([field, cells]) => [field, { known: cells }]),
  );
  for (const [field, values] of settled) {
    const cells =
      field.model &&
      featureOf(
        field.model,
        values.map((value) => value ?? null),
      );
    if (cells)
      known.set(field, { known: { cells, rows: Uint8Array.from(values, (value) => Number(value !== undefined)) } });
  }
  if (given.length === 0) return known;
  // A look-up says what a cell holds if it is filled, not that it is.
  const mayBeBlank = (field: Field) => frame.domains[frame.feature(field.name)]?.data.labels.some(field.isBlank);
  return new Map([...map.rules.deduce(known, rows.length)].filter(([field]) => known.has(field) || !mayBeBlank(field)));
}

/** Makes the rules hold in some rows of the frame, without changing the given columns, the balances or those named. */
export function enforceRules(
  { frame, map, allowed, usedKeys, models, independent, random }: Drawing,
  rows: Rows,
  { drawn, extras }: { drawn: ColumnFeatures; extras: readonly Feature[] },
  fixed: readonly (string | undefined)[],
): void {
  const settled = [...settledColumns(frame.plan), ...fixed];
  const kept = knownCells(
    frame,
    frame.fields.filter((field) => settled.includes(field.name) && map.rules.has(field)),
    rows,
  );
  const current: ColumnFeatures = new Map(
    [...drawn].map(([field, model]) => [field, model && featureOf(model, frame.valuesAt(field.name, rows))]),
  );
  const block = { seed: random.bits(), firstRow: 0, rows: rows.length };
  const limits = {
    allowed,
    usedKeys,
    kept: kept.size > 0 ? kept : undefined,
    evenOut: !independent && !frame.structure.owner,
  };
  for (const [field, feature] of map.rules.enforce(current, extras, block, limits)) {
    if (!models.has(field)) models.set(field, feature);
    if (feature && map.rules.has(field) && !kept.has(field)) frame.write(field.name, rows, valuesOf(feature));
  }
}

function knownCells(frame: Frame, fields: readonly Field[], rows: Rows) {
  const known = new Uint8Array(rows.length).fill(1);
  const features = [...columnFeaturesAt(frame, rows, fields)];
  return new Map(features.flatMap(([field, cells]) => (cells ? [[field, { cells, rows: known }] as const] : [])));
}

/** An order or a formula with a given column cannot always be mended in the row's own cells. */
export function brokenRules(frame: Frame, rows: Rows): Uint8Array[] {
  const { schema, given } = frame.plan;
  return schema.rules
    .filter((rule) => rule.kind !== 'never' && given.some(({ name }) => mentions(rule, name)))
    .map((rule) => breachOf(rule, frame.fields, ({ name }) => frame.valuesAt(name, rows)).rows);
}
