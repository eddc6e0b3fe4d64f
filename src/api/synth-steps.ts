// The steps that `synth` takes alike for one table and for several.
import { pickOptions, TASK_RULES } from '../base/options.js';
import type { TaskOptions } from '../base/task.js';
import type { Evaluation } from '../evaluate/result.js';
import { generatorNamed } from '../generators/registry.js';
import type { Settings } from '../model/settings.js';

/** Gets the synthetic rows a block at a time, once it is known whether they leak. */
export type Consumer<Block> = (blocks: AsyncIterable<Block>, finding: { readonly leaks: boolean }) => Promise<void>;

/** An output with fewer rows than this, and than the real table, would tell nothing. */
export const FEWEST_EVALUATED = 1000;

export const PLAIN_SAMPLE_NOTE = 'The evaluation is of a plain sample from the same model, not of the rows asked for.';

/** Hands the rows on with the evaluation's finding, and gives that. */
export async function release<Block>(
  blocks: AsyncIterable<Block>,
  evaluation: Evaluation,
  consume: Consumer<Block>,
  { onNote }: TaskOptions,
): Promise<boolean> {
  const { answer, summary } = evaluation.verdict.sharing;
  const leaks = answer === 'leaks';
  if (leaks) onNote?.(summary);
  await consume(blocks, { leaks });
  return leaks;
}

/** Those of a model's settings that apply when it is sampled. */
export async function samplingSettingsOf(model: string, settings: Settings = {}): Promise<Settings> {
  const { samplingSettings = [] } = await generatorNamed(model);
  return Object.fromEntries(Object.entries(settings).filter(([key]) => samplingSettings.includes(key)));
}

/** The options of a further fit that only serves the privacy attacks. */
export function foldOptions(options: TaskOptions & { readonly seed?: number }, index: number, count: number) {
  const stage = count > 1 ? `Privacy check ${index + 1} of ${count}` : 'Privacy check';
  const onProgress: TaskOptions['onProgress'] = (progress) =>
    options.onProgress?.({ ...progress, stage: `${stage}: ${progress.stage}` });
  const seed = options.seed === undefined ? undefined : options.seed + index + 1;
  return { ...pickOptions(options, TASK_RULES), onNote: undefined, onProgress, seed };
}

/** Reads blocks until their sizes add up to `enough`. `blocks` gives those again, and then the rest. */
export async function lookAhead<Block>(stream: AsyncIterator<Block>, enough: number, sizeOf: (block: Block) => number) {
  const first: Block[] = [];
  for (let read = 0; read < enough;) {
    const { done, value } = await stream.next();
    if (done) break;
    first.push(value);
    read += sizeOf(value);
  }
  async function* blocks() {
    yield* first;
    yield* { [Symbol.asyncIterator]: () => stream };
  }
  return { first, blocks: blocks() };
}
