import { METRICS } from '../evaluate/catalogue.js';
import type { Evaluation, RunSearch } from '../evaluate/result.js';
import { type Listing, pairOf } from './listings.js';
import { count, figure, nameOf, referenceTitle } from './wording.js';

export function textFigureListings(evaluation: Evaluation): Listing[] {
  return (evaluation.texts ?? []).flatMap(({ name, quality }) => {
    if (!quality) return [];
    const figures = [
      ['textLengthError', quality.length.shapeError],
      ['vocabularyError', quality.vocabularyError],
      ['textDetectionAuc', quality.detectionAuc],
    ] as const;
    return {
      title: `${nameOf(name)}: likeness to real texts`,
      meaning: 'Lower is better. These figures do not see grammar or sense, so read some texts too.',
      heads: ['Figure', 'Synthetic', referenceTitle(evaluation)],
      rows: figures.map(([key, metric]) => ({ title: METRICS[key].title, cells: pairOf(metric, METRICS[key].unit) })),
    };
  });
}

export function textPredictionListings({ texts = [] }: Evaluation): Listing[] {
  return texts.map(({ name, quality }) => ({
    title: `${nameOf(name)}: what it predicts`,
    meaning: 'The share of real rows that a model gets right after learning from each table. The loss is in AUC.',
    heads: ['Column predicted', 'Right, synthetic', 'Right, real', 'Loss'],
    rows: (quality?.predictions ?? []).map(({ target, accuracy, gap }) => ({
      title: nameOf(target),
      cells: [figure(accuracy.value, 'share'), figure(accuracy.reference, 'share'), pairOf(gap, 'percent')[0]],
    })),
  }));
}

export function copiedTextListings(evaluation: Evaluation, isShown = (_: RunSearch) => true): Listing[] {
  return (evaluation.texts ?? []).map(({ name, searches }) => ({
    title: `${nameOf(name)}: rare real words`,
    meaning: 'The share of texts that repeat what under five real people wrote, and how many people that is.',
    heads: ['Matching', 'Synthetic', referenceTitle(evaluation), 'People'],
    rows: searches.filter(isShown).map(({ words, matched, people }) => ({
      title: words === 'all' ? 'A whole text' : words === 1 ? 'One word' : `${words} words in a row`,
      cells: [...pairOf(matched, 'share'), count(people)],
    })),
  }));
}
