import { availableParallelism } from 'node:os';
import { Random } from '../src/math/random.js';
import { quantile, sortedNumbers } from '../src/math/sorting.js';
import { perceptron } from '../src/nn/layers.js';
import { learner } from '../src/nn/objective.js';
import { adamW } from '../src/nn/optimisers.js';
import { input } from '../src/nn/tensor.js';
import { Weights } from '../src/nn/weights.js';
import { type BenchOptions, printTable, rival, timed } from './support.js';

const STEPS = 200;
/** The two sides take turns, so that a busy spell of the machine slows both. */
const ROUNDS = 5;
const NETWORKS = [
  { batch: 256, widths: [128, 256, 256, 256, 128] },
  { batch: 512, widths: [256, 128, 128, 128, 128, 128, 256] },
  { batch: 1024, widths: [128, 512, 512, 512, 128] },
];

/** The mean time of one training step of a ReLU perceptron with AdamW, here and in PyTorch, in the median round. */
export async function run({ threads = availableParallelism(), torchPython }: BenchOptions) {
  const rows = [];
  for (const { batch, widths } of NETWORKS) {
    const random = new Random(1);
    const weights = new Weights(random);
    const [x, y] = [input([batch, widths[0]]), input([batch, widths[widths.length - 1]])];
    const loss = perceptron(weights, x, widths.slice(1), (hidden) => hidden.relu())
      .sub(y)
      .square()
      .mean();
    const data = { x: random.normals(batch * x.width), y: random.normals(batch * y.width) };
    const optimiser = adamW({ rate: 1e-3, decay: 0.01 });
    const stepper = await learner(
      { inputs: { x, y }, loss, parameters: weights.parameters, optimiser, batch: () => data },
      { threads },
    );
    const milliseconds = async () => {
      const { seconds } = await timed(async () => {
        for (let step = 0; step < STEPS; step++) await stepper.learn({ step, fraction: 0 }, 1);
      });
      return (1000 * seconds) / STEPS;
    };
    const rounds: number[][] = [];
    for (let round = 0; round < ROUNDS; round++) {
      rounds.push([await milliseconds(), rival(torchPython, 'step.py', threads, batch, STEPS, ...widths).milliseconds]);
    }
    await stepper.release();
    const [ours, theirs] = [0, 1].map((side) => quantile(sortedNumbers(rounds.map((times) => times[side])), 0.5));
    rows.push({
      network: widths.join('-'),
      batch,
      'ours ms': ours,
      'PyTorch ms': theirs,
      'times as fast': theirs / ours,
    });
  }
  printTable(rows);
}
