import { guaranteeOf } from '../../privacy/ledger.js';
import { nameSays } from '../../schema/name-hints.js';
import type { SchemaInput } from '../../schema/schema.js';
import type { Table } from '../../table/table.js';
import type { ModelContents } from '../contents.js';

/** A column is said to be lost once this share of its cells has no value that can be released. */
const LOST_SHARE = 0.2;

export function takenAsPublic({ layout }: Table, publicSchema: SchemaInput | undefined): string[] {
  return [
    'the names and order of the columns',
    ...(layout.delimiter === undefined ? [] : ['the delimiter']),
    ...(publicSchema ? ['everything in the public schema'] : []),
  ];
}

/** Tells the user what a private model guarantees, and what that has cost. It reads nothing but the model. */
export function privacyNotes({ ledger, schema, domains, rows }: ModelContents): string[] {
  if (!ledger) return [];
  const lost = domains.filter(({ withheld }) => withheld >= LOST_SHARE).map(({ name }) => `"${name}"`);
  const subject = schema.columns.find(({ name }) => nameSays(name, 'subjectId'));
  return [
    `${guaranteeOf(ledger, schema.entity)} Taken as public: ${ledger.takenAsPublic.join('; ')}.`,
    lost.length > 0 &&
      `At this epsilon too few people share the values of ${lost.join(', ')} for all of them to be found, so many ` +
        'are made up or left out. Give "kind" and "categories" or "range" in a `publicSchema`.',
    schema.entity === undefined &&
      subject !== undefined &&
      `If several rows can have the same "${subject.name}", pass it as \`entity\` to protect people rather than rows.`,
    schema.entity !== undefined &&
      'Each person counts once, by one of their rows drawn at random, so the model has about one row for each.',
    ledger.delta * rows >= 1 &&
      `A delta of ${ledger.delta} is not below one over the number of people. Choose a smaller \`delta\`.`,
  ].filter((note) => note !== false);
}
