// Ids of people who each serve many rows, such as `doctor_id` or `nurse_no`.
import { headSays, says, saysId, saysNumbered, saysPeople } from '../related/names.js';
import type { DetailSpan } from './find-details.js';

/** A whole number, as pandas may write it. Zero and negative numbers stand for nobody. */
const NUMBER = /^0*[1-9]\d*(?=(?:\.0+)?$)/;
/** One word with a letter and a digit. */
const LETTERED = /^(?=.*\p{L})[^\s@]*\d[^\s@]*$/u;
/** This share of ids has one length. Counts and amounts come in many sizes. */
export const USUAL_WIDTH_SHARE = 0.7;
/** This few small numbers may be a list of choices. */
export const MOST_CHOICES = 9;

/** Whether a column's name leaves open that it holds the ids of people. */
export function mayHoldPersonIds(name: string): boolean {
  if (saysId(name)) return saysPeople(name);
  if (says(name, 'count') && !says(name, 'role')) return false;
  if (saysNumbered(name) && headSays(name, 'other', 'staff')) return true;
  // `GP` is as often games played, or gross profit.
  return name.length > 2 && says(name, 'bareRole', 'bareStaff', 'staffNumber', 'doneBy') && !says(name, 'measure');
}

/** A name without `id` may head a count or a fee, as `nurse_number` and `surgeon` can, so its labels must look issued. */
export function holdsPersonIds(name: string, labels: readonly string[]): boolean {
  if (!mayHoldPersonIds(name)) return false;
  if (saysId(name)) return true;
  const ids = labels.filter((label) => personIdIn(label));
  if (ids.length < 2 || ids.length <= labels.length / 2) return false;
  if (ids.every((id) => Number(id) % 5 === 0)) return false;
  if (says(name, 'roleNumber') && ids.length > MOST_CHOICES) return true;
  const long = ids.filter((id) => /\d{3}/.test(id));
  const widths = Map.groupBy(long, ({ length }) => length).values();
  return widths.some(({ length }) => length >= USUAL_WIDTH_SHARE * ids.length);
}

/** The id that a label of such a column is. A number gets a number for its stand-in, so that its type can stay. */
export function personIdIn(label: string): DetailSpan | undefined {
  const digits = NUMBER.exec(label)?.[0];
  if (digits) return { type: 'number', start: 0, end: digits.length };
  return LETTERED.test(label) ? { type: 'login', start: 0, end: label.length } : undefined;
}
