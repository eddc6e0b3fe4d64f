import { reportProgress } from '../../base/task.js';
import { indices, mean } from '../../math/arrays.js';
import { METRIC_KEYS, METRICS } from '../catalogue.js';
import { sharedPeople } from '../compared-tables.js';
import { measureDistributions } from '../distributions/measure.js';
import { mapEstimate } from '../intervals.js';
import { meanGap } from '../learning/utility.js';
import { beside, type MeasureOptions, type Metric, unmeasured, unmeasuredAll, wants } from '../metric.js';
import { shortfall } from '../problems/figures.js';
import { quoted } from '../problems/wording.js';
import type { Reading } from '../reader.js';
import { renumbered } from '../related/linked-tables.js';
import { worstOf } from '../related/pooled.js';
import { type TextColumn, type TextTable, textColumns } from './columns.js';
import { RUN, RUN_LENGTHS, RunTest } from './copied-runs.js';
import { type Corpus, Lexicon, wordsOf } from './corpus.js';
import { measureTextLearning } from './learning.js';
import type { RunSearch, TextQuality, TextResult } from './result.js';
import { RunIndex } from './run-index.js';
import { splitTexts } from './split.js';
import { commonShare, measureVocabulary, usersOfWords } from './vocabulary.js';

export interface TextSource extends TextTable {
  readonly readings: readonly [real: Reading, synthetic: Reading, holdout?: Reading];
}

type Options = MeasureOptions & { readonly target?: string };

const FEWEST_TEXTS = 15;
/** Filler has common real words under this many times as often as real text does. Latin shares a few with French. */
const FILLER_SHARE = 0.25;

/** Measures every column of free text. Where there is none, it reads nothing. */
export async function measureTexts(sources: readonly TextSource[], options: Options) {
  const columns: { source: TextSource; column: TextColumn }[] = [];
  for (const source of wants(options, 'text') ? sources : [])
    columns.push(...(await textColumns(source)).map((column) => ({ source, column })));
  const texts: TextResult[] = [];
  for (const [done, { source, column }] of columns.entries()) {
    await reportProgress(options, { id: 'evaluating', stage: 'Comparing texts', done, total: columns.length });
    texts.push(await measureColumn(source, column, columns.length, options));
  }
  return { metrics: metricsOf(texts), notes: notesOn(texts), details: texts.length > 0 ? { texts } : {} };
}

async function measureColumn(
  { readings, prefix = '' }: TextSource,
  { name, position, isLearned, unwritten }: TextColumn,
  columns: number,
  options: Options,
): Promise<TextResult> {
  const content = unwritten(readings[1].replaced[position]);
  if (content) return { name, content, quality: null, searches: [] };
  const { lexicon, real } = await Lexicon.learn(readings[0].replaced[position], readings[0].people, options);
  const read = ({ replaced, people }: Reading) => lexicon.read(replaced[position], people, options);
  const synthetic = await read(readings[1]);
  if (synthetic.count === 0) return { name, content: 'empty', quality: null, searches: [] };
  if (real.count === 0) return { name, content: 'text', quality: null, searches: [] };
  const heldOut = readings[2] && (await read(readings[2]));
  const holdout = heldOut?.count ? heldOut : undefined;

  const searches: RunSearch[] = [];
  for (const words of RUN_LENGTHS) {
    await reportProgress(options);
    searches.push(new RunTest(real, words, columns).search(synthetic, holdout));
  }

  const users = usersOfWords(new RunIndex(real, 1), lexicon.size);
  const split = splitTexts(real, synthetic, holdout, options);
  if (!isLearned && commonShare(split.synthetic, users) < FILLER_SHARE * commonShare(split.test, users))
    return { name, content: 'filler', quality: null, searches };
  if (Object.values(split).some(({ chosen }) => chosen.length < FEWEST_TEXTS))
    return { name, content: 'text', quality: null, searches };
  const sideOf = (corpus: Corpus) =>
    (readings[[real, synthetic, holdout].indexOf(corpus)] as Reading).side.map((feature) => ({
      ...feature,
      name: prefix + feature.name,
    }));
  const quality = {
    ...(await measureLength(name, real, synthetic, holdout, options)),
    ...measureVocabulary(split, users),
    ...(await measureTextLearning(split, sideOf, options)),
  };
  return { name, content: 'text', quality, searches };
}

async function measureLength(
  name: string,
  real: Corpus,
  synthetic: Corpus,
  holdout: Corpus | undefined,
  options: Options,
): Promise<Pick<TextQuality, 'length' | 'meanWords'>> {
  const [own, made, heldOut] = [real, synthetic, holdout].flatMap((corpus) => {
    if (!corpus) return [];
    const values = Float64Array.from(indices(corpus.count), (text) => wordsOf(corpus, text).length);
    const table = [{ kind: 'number', name, values, precision: { decimals: 0 } }] as const;
    return { table, mean: mean(values), people: sharedPeople(renumbered(corpus.people)) };
  });
  const sides = {
    ...{ real: own.table, synthetic: made.table, holdout: heldOut?.table },
    ...{ people: own.people, syntheticPeople: made.people, holdoutPeople: heldOut?.people },
  };
  const quietly = { ...options, onProgress: undefined };
  const { columns } = await measureDistributions(sides, (_, values) => values.map(String), quietly);
  return { length: columns[0], meanWords: { real: own.mean, synthetic: made.mean } };
}

/** Each figure is that of the worst column. */
function metricsOf(texts: readonly TextResult[]) {
  const keys = METRIC_KEYS.filter((key) => METRICS[key].text);
  if (texts.length === 0) return unmeasuredAll(keys, 'The table has no column of free text.');
  const reason = texts.some(({ content }) => content === 'text')
    ? 'There are too few texts, or too few words that five people use.'
    : 'The synthetic text is filler, or there is none.';
  const qualities = texts.flatMap(({ quality }) => quality ?? []);
  const searches = texts.flatMap((text) => text.searches);
  const worst = (pick: (quality: TextQuality) => Metric) => worstOf(qualities.map(pick), reason);
  // Unwritten cells hold no real word, and a bound on copies must not fail for that.
  const matched = (words: number) =>
    searches.length === 0
      ? beside({ value: 0, interval: [0, 0] }, reason)
      : worstOf(
          searches.flatMap((search) => (search.words === words ? search.matched : [])),
          reason,
        );
  const gaps = qualities.flatMap(({ predictions }) => (predictions.length > 0 ? meanGap(predictions) : []));
  const gains = searches.flatMap(({ reappearing }) => shortfall(reappearing, false) ?? []);
  const [gain] = gains.sort((a, b) => b.interval[0] - a.interval[0]);
  return {
    textLengthError: worst(({ length }) => length.shapeError),
    vocabularyError: worst(({ vocabularyError }) => vocabularyError),
    textDetectionAuc: worst(({ detectionAuc }) => detectionAuc),
    textMleGap: worstOf(gaps, qualities.length > 0 ? 'The real text predicts no other column.' : reason),
    rareWords: matched(1),
    rareRuns: matched(RUN),
    textMembership: gain
      ? beside(
          mapEstimate(gain, (share) => 100 * share),
          { value: 0 },
        )
      : unmeasured(searches[0]?.reappearing.reason ?? reason),
  };
}

function notesOn(texts: readonly TextResult[]): string[] {
  const named = (wanted: TextResult['content']) =>
    quoted(texts.flatMap(({ name, content }) => (content === wanted ? name : [])));
  return [
    named('filler') &&
      `The text of ${named('filler')} is filler. It was checked for copies alone, and is of no use for analysis.`,
    named('empty') && `The synthetic table has no text in ${named('empty')}.`,
  ].filter(Boolean);
}
