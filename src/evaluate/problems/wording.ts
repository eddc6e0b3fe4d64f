import type { Term } from '../result.js';

/** Sentences name this many columns or effects, and count the rest. */
const NAMED = 3;

export function list(items: readonly string[]): string {
  const rest = items.length - NAMED;
  const shown = rest > 1 ? [...items.slice(0, NAMED), `${rest} more`] : items;
  return new Intl.ListFormat('en-GB').format(shown);
}

export function quoted(names: readonly string[]): string {
  return list(names.map((name) => `"${name}"`));
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
}

export function termName({ column, label }: Term): string {
  return label === undefined ? `"${column}"` : `"${column}" = ${label}`;
}

export const REMEDIES = {
  refit: 'Fit again with `effort: best`, or run the compare command to see whether another `model` does better.',
  column:
    'Run the inspect command to see how the column was read, correct its kind with `schema` if need be, and fit again with `effort: best`.',
  rule: 'Make the table with the synth command, which keeps the rules that it finds. Declare any that it misses in `schema`.',
  group: 'Draw more of these rows with `where` or `balance`, or fit again with `effort: best`.',
  effects:
    'Check any finding on the real rows. Fit again with `effort: best`, or run the compare command to try another `model`.',
  copies:
    'Drop the copies with the audit command, or fit again with `epsilon`. If a person has several rows, name their column with `entity`.',
  identifiers:
    'Remove the column, or make the table with the synth command, which replaces identifiers, names and free text.',
  attack:
    'Fit again with `epsilon` for a guarantee, or with `effort: quick` and without `keepRare`. If a person has several rows, name their column with `entity`.',
  noise:
    'The noise of `epsilon` blurs this. Give a `publicSchema` with ranges, categories and rules, `drop` columns that you do not need, or choose a larger `epsilon`.',
  holdout: 'Evaluate again with a `holdout` that is a random part of the same data.',
} as const;
