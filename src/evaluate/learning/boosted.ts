import type { TaskOptions } from '../../base/task.js';
import { BOOST_DEFAULTS, boost, type Ensemble, type Examples, predict } from '../../trees/boosting.js';
import type { Objective, Scores } from '../../trees/objectives.js';
import { binnerFor, type LabelledData, type Model } from './labelled-data.js';

type Parts = readonly [training: LabelledData, validation: LabelledData];

/** Boosting at a pace of k takes steps that are k times as long, and k times fewer. */
export const QUICK_PACE = 3;
/** Beyond this many inputs times outputs, the pace is always quick. */
const WIDE = 100;
const SMALL = { rounds: 20, rate: 0.25, maxDepth: 4, penalty: 10, binsPerInput: 32 };

/** Boosted trees that stop early on the validation rows. */
export async function fitBoosted(
  objective: Objective,
  parts: Parts,
  rounds: number,
  task: TaskOptions,
  pace = 1,
): Promise<{ model: Model }> {
  const { training, validation, bin } = prepare(parts);
  const ensemble = await boostBinned(objective, [training, validation], { rounds, pace }, task);
  return { model: ({ inputs, targets }) => predict(ensemble, bin(inputs), targets.length) };
}

export function boostBinned(
  objective: Objective,
  [training, validation]: readonly Examples[],
  { rounds, pace: wanted }: { rounds: number; pace: number },
  task: TaskOptions,
): Promise<Ensemble> {
  const pace = training.columns.length * objective.start(training.targets).length > WIDE ? QUICK_PACE : wanted;
  const { rate, patience } = BOOST_DEFAULTS;
  const settings = { ...BOOST_DEFAULTS, rounds: rounds / pace, rate: rate * pace, patience: patience / pace };
  return boost(objective, training, validation, settings, task);
}

/** Few, small trees and no early stopping, whose luck on a handful of validation rows can outweigh what is compared. */
export async function fitSmallBoosted(objective: Objective, data: LabelledData, task: TaskOptions): Promise<Model> {
  const bin = binnerFor(data.inputs, SMALL.binsPerInput * data.inputs.length);
  const training = { columns: bin(data.inputs), targets: data.targets };
  const ensemble = await boost(objective, training, undefined, { ...BOOST_DEFAULTS, ...SMALL }, task);
  return ({ inputs, targets }) => predict(ensemble, bin(inputs), targets.length);
}

/** The best of the 36 XGBoost settings that Zhang et al. (2024) try, judged by `merit` on the validation rows. */
export async function fitBoostedGrid(
  objective: Objective,
  parts: Parts,
  merit: (scores: Scores, targets: Float64Array) => number,
  task: TaskOptions,
): Promise<Model> {
  const { training, validation, bin } = prepare(parts);
  const grid = [5, 10, 20].flatMap((maxDepth) =>
    [1, 10].flatMap((minWeight) => [BOOST_DEFAULTS.minGain, 1].map((minGain) => ({ maxDepth, minWeight, minGain }))),
  );
  const candidates = [];
  for (const limits of grid) {
    const whole = await boost(
      objective,
      training,
      undefined,
      { ...BOOST_DEFAULTS, ...limits, rounds: 100, rate: 0.3 },
      task,
    );
    for (const rounds of [10, 50, 100]) {
      const ensemble = { ...whole, rounds: whole.rounds.slice(0, rounds) };
      const scores = predict(ensemble, validation.columns, validation.targets.length);
      candidates.push({ ensemble, merit: merit(scores, validation.targets) });
    }
  }
  const { ensemble } = candidates.reduce((best, next) => (next.merit > best.merit ? next : best));
  return ({ inputs, targets }) => predict(ensemble, bin(inputs), targets.length);
}

function prepare(parts: Parts) {
  const bin = binnerFor(parts[0].inputs);
  const [training, validation] = parts.map(({ inputs, targets }) => ({ columns: bin(inputs), targets }));
  return { training, validation, bin };
}
