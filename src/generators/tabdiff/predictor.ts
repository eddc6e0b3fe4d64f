import type { TaskOptions } from '../../base/task.js';
import { UNKNOWN } from '../../encode/bins.js';
import type { MixedRows } from '../../encode/mixed.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { input } from '../../nn/tensor.js';
import { preconditioning } from '../diffusion/gaussian.js';
import type { Columns } from '../diffusion/tokens.js';
import { MASKED } from '../shared/masking.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { type Apart, setApart } from './loss.js';
import type { Network } from './network.js';
import type { Predict } from './sampler.js';

export interface Predictor {
  /** The network's predictions for a block of rows with these known cells. */
  given(known: MixedRows): Predict;
  release(): Promise<void>;
}

/** Compiles a trained network. It gets known cells in the way that its training set cells `apart`, if it did. */
export async function predictor(
  network: Network,
  columns: Columns,
  apart: Apart['as'] | undefined,
  task: TaskOptions,
): Promise<Predictor> {
  const softmaxes = new Softmaxes(columns.categorySizes);
  const [numeric, categorical] = [columns.numberCount, columns.categorySizes.length];
  const inputs = {
    x: input([ANY, numeric]),
    categories: input([ANY, softmaxes.width]),
    masked: input([ANY, categorical]),
    sigma: input([1, numeric]),
    t: input([1, 1]),
    clean: input([ANY, numeric]),
    openNumbers: input([ANY, numeric]),
    openCategories: input([ANY, categorical]),
  };
  const scaling = preconditioning(inputs.sigma);
  const cells = { numbers: scaling.input(inputs.x), categories: inputs.categories, masked: inputs.masked };
  const open = { numbers: inputs.openNumbers, categories: inputs.openCategories };
  const shown = apart ? setApart(cells, open, apart === 'known' ? inputs.clean : undefined) : cells;
  const { numbers, logits } = network(shown, inputs.t);
  const denoised = numeric > 0 ? scaling.denoised(inputs.x, numbers) : numbers;
  const program = await compile({ inputs, outputs: { denoised, logits }, frozen: true }, task);

  return {
    given(known) {
      const fixed = {
        clean: known.numbers.map((value) => value || 0),
        openNumbers: known.numbers.map((value) => Number(Number.isNaN(value))),
        openCategories: Float32Array.from(known.categories, (code) => Number(code === UNKNOWN)),
      };
      const hot = new Float32Array(known.rows * softmaxes.width);
      const codes = new Int32Array(known.categories.length);
      const masked = new Float32Array(codes.length);
      return (rows, sigma, t) => {
        for (let i = 0; i < codes.length; i++) {
          codes[i] = apart && known.categories[i] !== UNKNOWN ? known.categories[i] : rows.categories[i];
          masked[i] = codes[i] === MASKED ? 1 : 0;
        }
        const categories = softmaxes.oneHot(codes, hot);
        return program.run({ ...fixed, x: rows.numbers, categories, masked, sigma, t: Float32Array.of(t) });
      };
    },
    release: program.release,
  };
}
