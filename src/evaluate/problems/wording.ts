import type { Related, Term } from '../result.js';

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

/** What the measures of whole rows see as one. */
export function unitOf({ related }: { readonly related?: Related }): 'rows' | 'subjects' {
  return related?.kind === 'tables' ? 'subjects' : 'rows';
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
  runs: 'Drop the rows with copied text with the audit command, or `drop` the column. The synth command writes filler in its place, unless it is named with `learnText`.',
  words:
    'Make the table with the synth command, which learns no word that under five people use, or drop the rows that have one with the audit command.',
  text: 'Check any finding on the real texts. For closer ones, fit with `learnText` and `effort: best`, or start from a `languageModel`.',
  attack:
    'Fit again with `epsilon` for a guarantee, or with `effort: quick` and without `keepRare`. If a person has several rows, name their column with `entity`.',
  noise:
    'The noise of `epsilon` blurs this. Give a `publicSchema` with ranges, categories and rules, `drop` columns that you do not need, or choose a larger `epsilon`.',
  holdout: 'Evaluate again with a `holdout` that is a random part of the same data.',
  keys: 'Make all the tables together with the synth command, which keeps every key valid. If a key was misread, see the inspect command and correct it with `schema`.',
  related:
    'Make all the tables together with the synth command, which draws each row beside its parent and the rows before it. If it made these, check the keys and orders with the inspect command and fit again with `effort: best`.',
} as const;

/** What takes the place of a remedy where rows are related. Several tables have no `entity`, `epsilon` or `where`. */
export const RELATED_REMEDIES: Readonly<Record<Related['kind'], Readonly<Record<string, string>>>> = {
  tables: {
    [REMEDIES.refit]: 'Fit again with `effort: best`.',
    [REMEDIES.group]: 'Fit again with `effort: best`.',
    [REMEDIES.effects]: 'Check any finding on the real tables, and fit again with `effort: best`.',
    [REMEDIES.copies]:
      'Drop the copied subjects with the audit command, or make the tables with the synth command. Check that `subject` names the table of people.',
    [REMEDIES.identifiers]:
      'Make the tables with the synth command, which gives new keys and replaces identifiers, names and free text.',
    [REMEDIES.attack]:
      'Fit again with `effort: quick` and without `keepRare`. Check that `subject` names the table of people.',
    [REMEDIES.holdout]:
      'Evaluate again with a `holdout` that has a random part of the same subjects, with all that they own.',
  },
  histories: {
    [REMEDIES.related]:
      'Make the table with the synth command, which keeps each person’s rows together and in order. If it made this one, fit again with `effort: best`. If rows are meant to be independent, put "histories": false in `schema`.',
    [REMEDIES.copies]: 'Drop the copied people with the audit command, or fit again with `epsilon`.',
  },
};
