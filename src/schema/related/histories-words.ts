import { type Histories, sequencesOf, type Unit } from './histories-shape.js';

const NAMED_COLUMNS = 6;

/** What was found, in a few sentences, for `inspect` and for the notes of a fit. */
export function describeHistories(histories: Histories): string {
  const { key, groups, others } = histories;
  const order = sequencesOf(histories).find((sequence) => sequence.order !== undefined)?.order;
  const sameIn = ({ steady }: Unit) => (steady.length > 0 ? `, with the same ${listed(steady)}` : '');
  return [
    `Rows with the same ${listed(key)} form a history${order === undefined ? '' : ` in order of "${order}"`}${sameIn(histories)}.`,
    ...groups.map((group) => `Within it, rows are grouped by ${listed(group.key)}${sameIn(group)}.`),
    ...others.map((other) => `Each ${listed(other.key)} recurs among different people${sameIn(other)}.`),
    ...histories.contacts.map((contact) => `Each ${listed(contact.key)} recurs within a history${sameIn(contact)}.`),
    'Set "histories": false in a schema file for independent rows.',
  ].join(' ');
}

function listed(names: readonly string[]): string {
  const shown = names.slice(0, NAMED_COLUMNS).map((name) => `"${name}"`);
  const more = names.length > shown.length ? [`${names.length - shown.length} more`] : [];
  return new Intl.ListFormat('en-GB').format([...shown, ...more]);
}
