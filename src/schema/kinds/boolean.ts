import { z } from 'zod';
import { isMissingSpelling } from '../../table/missing.js';
import type { Condition } from '../codec.js';
import type { Profile } from '../profile.js';
import { columnFields, type Kind, otherMissingField } from './kind.js';
import { labelCodec } from './labels.js';

export const booleanShape = z.strictObject({
  kind: z.literal('boolean'),
  ...columnFields,
  otherMissing: otherMissingField,
  labels: z.tuple([z.string(), z.string()]).default(['false', 'true']).describe('How false and true are written.'),
});

const PAIRS = [
  ['false', 'true'],
  ['0', '1'],
  ['0.0', '1.0'],
  ['no', 'yes'],
  ['n', 'y'],
  ['f', 't'],
  ['falsch', 'wahr'],
  ['nein', 'ja'],
  ['faux', 'vrai'],
  ['non', 'oui'],
  ['no', 'sí'],
  ['não', 'sim'],
  ['нет', 'да'],
  ['否', '是'],
];

/** Two labels for false and true, which other tables may spell in other ways. */
export const boolean: Kind<z.infer<typeof booleanShape>> = {
  version: 1,
  ordered: false,
  replaced: false,

  learn: (profile) => ({ labels: booleanLabels(profile) }),

  codec(column) {
    const { labels, otherMissing } = column;
    const sides = new Map(PAIRS.flatMap((pair) => pair.map((word, side) => [word, side] as const)));
    const codec = labelCodec(column, (text) => {
      if (labels.includes(text) || otherMissing?.includes(text)) return text;
      return isMissingSpelling(text) ? undefined : (labels[sides.get(text.trim().toLowerCase()) ?? -1] ?? text);
    });
    return { ...codec, allow: (conditions) => codec.allow(conditions.map((one) => listComparison(one, labels))) };
  },
};

/** Two labels, and what a handful of people could have written besides. */
const MOST_VALUES = 50;

/** The spellings of false and true, if those are all that the column commonly holds. */
export function booleanLabels(profile: Profile): [string, string] | undefined {
  if (profile.values.length > MOST_VALUES) return undefined;
  const common = profile.values.filter((value) => profile.isCommon([value])).map((value) => value.text);
  if (common.length === 0 || common.length > 2) return undefined;
  if (profile.isCommon(profile.values.filter((value) => !common.includes(value.text)))) return undefined;
  const words = common.map((text) => text.toLowerCase());
  const pair = PAIRS.find((candidate) => words.every((word) => candidate.includes(word)));
  // Alone, `0`, `N` or `no` could be many things.
  if (!pair || words[0] === words[1] || (common.length === 1 && pair !== PAIRS[0])) return undefined;
  const [no, yes] = pair.map((word) => common[words.indexOf(word)] ?? inCaseOf(common[0], word));
  return [no, yes];
}

function inCaseOf(model: string, word: string): string {
  if (model === model.toUpperCase()) return word.toUpperCase();
  return model === model.toLowerCase() ? word : word[0].toUpperCase() + word.slice(1);
}

/** Users take a column of 0 and 1 for numbers, so `> 0` has to work on it. */
function listComparison(condition: Condition, labels: readonly string[]): Condition {
  if (!('value' in condition) || Number.isNaN(Number(condition.value) + Number(labels[0]))) return condition;
  const values = labels.filter((label) => {
    const difference = Number(label) - Number(condition.value);
    return condition.test.includes(difference === 0 ? '=' : difference < 0 ? '<' : '>');
  });
  return { column: condition.column, test: 'in', values };
}
