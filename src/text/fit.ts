import { halved } from '../language/half-precision.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { Crowd, kindsOf } from '../schema/people/people.js';
import { calibrate } from './calibration.js';
import { TEXT_VERSION, type TextModel } from './contents.js';
import { chooseContext, contextReader } from './context.js';
import { corpusOf, type Source } from './corpus.js';
import { findDetails } from './details.js';
import { FIRST_PIECES } from './pieces.js';
import { guardRareRuns } from './rare-runs.js';
import { standInLister } from './stand-ins.js';
import { type TextFitContext, trainOnTexts } from './training.js';
import { type Tokenised, tokenise } from './vocabulary.js';

/** Among fewer people hardly a word is common, and too few can be held out to say when to stop. */
const LEAST_WRITERS = 4 * COMMON_PEOPLE;
/** With more of its words missing, what is left of a text is not worth reading. */
const MOST_WITHHELD = 0.7;
/** From here on a reader notices how few words there are. */
const MUCH_WITHHELD = 0.2;

/** Learns one text column. Nothing comes back where too little of it may be learned, and it then gets filler. */
export async function fitText(
  source: Source,
  column: string,
  known: ReadonlySet<string>,
  context: TextFitContext,
): Promise<TextModel | undefined> {
  const { random, task } = context;
  const corpus = corpusOf(source, column, random);
  if (!new Crowd(kindsOf(corpus.people), LEAST_WRITERS).reaches([...corpus.texts.keys()])) {
    task.onNote?.(`Under ${LEAST_WRITERS} people have a text in "${column}", so it gets filler.`);
    return undefined;
  }
  const tokenised = await tokenise(corpus, await findDetails(corpus, known, task), standInLister(corpus, known));
  const withheld = withheldShare(tokenised);
  const amount = `${Math.round(100 * withheld)}% of the words in "${column}" are used by under ${COMMON_PEOPLE} people`;
  if (withheld > MOST_WITHHELD) {
    task.onNote?.(`${amount}, so it gets filler.`);
    return undefined;
  }
  const warning = withheld > MUCH_WITHHELD ? ' The written texts will be much poorer than the real ones.' : '';
  task.onNote?.(`${amount}, and are not learned. Names, contact details, ids and dates in it get stand-ins.${warning}`);

  const columns = await chooseContext(corpus, tokenised, random);
  const { size, vectorsOf } = await contextReader(columns);
  const { pieces } = tokenised;
  const sequences = guardRareRuns(tokenised, corpus.people);
  const data = {
    column,
    pieces,
    sequences,
    people: corpus.people,
    conditions: size,
    vectorAt: vectorsOf(corpus.table),
  };
  const network = await trainOnTexts(data, context);
  const tilts = await calibrate(data, network, random, task);
  const { sizes, weights, curve } = network;
  const isPretrained = context.pretrained !== undefined;
  return {
    version: TEXT_VERSION,
    column,
    pieces,
    context: columns,
    withheld,
    isPretrained,
    sizes,
    weights: halved(weights),
    tilts: halved(tilts),
    curve,
  };
}

function withheldShare({ pieces, sequences }: Tokenised): number {
  const words = sequences.flat().filter((token) => !('gap' in pieces[token]));
  // A column of emoji has no words, and loses none.
  return words.filter((token) => token < FIRST_PIECES.length).length / (words.length || 1);
}
