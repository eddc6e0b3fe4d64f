import { isLearnedText } from '../schema/kinds/text.js';
import type { Schema } from '../schema/schema.js';
import type { TextSummary } from '../text/contents.js';
import { asFlags } from './flags.js';
import { count } from './wording.js';

/** A sentence on each column of free text. `texts` are a model's, and `prefix` names one of several tables. */
export function textSentences({ columns }: Schema, texts?: readonly TextSummary[], prefix = ''): string[] {
  return columns.flatMap((column) => {
    const { name, kind, reason } = column;
    const text = texts?.find((one) => one.column === name);
    if (text) {
      const network = text.isPretrained ? 'a pretrained language model' : 'a language model';
      const context = text.context.length > 0 ? `, given ${text.context.map((one) => `"${one}"`).join(', ')}` : '';
      const withheld = `${Math.round(100 * text.withheld)}% of the real words were too rare to learn`;
      return `"${name}" is written by ${network} of ${count(text.words)} words${context}. ${withheld}.`;
    }
    if (isLearnedText(column))
      return texts
        ? `"${name}" gets filler, as too little of it could be learned.`
        : `"${name}" will be learned by a language model.`;
    if (kind !== 'text' || reason !== 'free text') return [];
    return `"${name}" gets filler. To learn its text, fit with ${asFlags({ learnText: prefix + name })}.`;
  });
}
