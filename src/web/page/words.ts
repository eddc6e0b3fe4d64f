import type { KindName } from '../../schema/schema.js';
import type { TableView } from '../protocol.js';

export const KINDS: Readonly<Record<KindName, string>> = {
  category: 'Category',
  boolean: 'Yes or no',
  integer: 'Whole number',
  decimal: 'Decimal number',
  date: 'Date',
  time: 'Time of day',
  timestamp: 'Date and time',
  duration: 'Length of time',
  identifier: 'Identifier',
  personal: 'Personal detail',
  text: 'Free text',
};

export const ROLES: Readonly<Record<NonNullable<TableView['role']>, string>> = {
  subject: 'These are the people.',
  owned: 'Each row belongs to one person.',
  shared: 'Its rows belong to nobody, and are made up too.',
  codes: 'A list of codes. Those that five people or more use are copied.',
  kept: 'It is copied whole, with its real rows.',
};

/** Such as "1 row" and "1,500 rows". */
export function counted(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString('en')} ${amount === 1 ? one : many}`;
}

export function percent(share: number): string {
  return `${Number((100 * share).toPrecision(2))}%`;
}

export function fileSize(bytes: number): string {
  const [size, unit] = bytes >= 1e9 ? [bytes / 1e9, 'GB'] : bytes >= 1e6 ? [bytes / 1e6, 'MB'] : [bytes / 1e3, 'kB'];
  return `${size < 10 ? Math.max(size, 0.1).toFixed(1) : Math.round(size)} ${unit}`;
}

/** Rounded, since it is only an estimate. */
export function timeLeft(seconds: number): string {
  if (seconds < 5) return 'A few seconds left';
  if (seconds < 55) return `About ${5 * Math.ceil(seconds / 5)} seconds left`;
  if (seconds < 5400) return `About ${counted(Math.round(seconds / 60), 'minute')} left`;
  return `About ${counted(Math.round(seconds / 3600), 'hour')} left`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
