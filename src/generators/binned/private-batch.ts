import type { Random } from '../../math/random.js';
import { MASKED } from '../shared/masking.js';
import { tokenOf } from './columns.js';
import type { MaskedLoss } from './loss.js';
import { type Network, SCORE_GAIN } from './network.js';

/** What a mask's flag and a cell's score are scaled by, against their usual size. */
const FLAG_SCALE = 0.25;
const SCORE_SCALE = 0.5;
/** The least share of cells that a mask is likely to hide, or to show. */
const LEAST_TIME = 0.1;

/**
 * Lays out rows so that a clipped gradient says as much as it can. Its norm is what the guarantee charges for, so none
 * of it should go to inputs that are much the same in every row: tokens are centred on their frequencies, and the
 * flags of masks are made small. `fold` turns the weights into those of the usual inputs.
 */
export class PrivateBatches {
  private readonly feeds: ReturnType<MaskedLoss['batch']>;
  private readonly flagScale: number;

  constructor(
    private readonly network: Network,
    loss: MaskedLoss,
    private readonly codes: Int32Array,
    /** Must be secret: with a known stream, one more row would shift the masks of all those after it. */
    private readonly random: Random,
  ) {
    this.feeds = loss.batch(new Int32Array(0), random);
    // Without a hidden block, the zeros of a masked column already say all that the network can use.
    this.flagScale = network.architecture.blocks > 0 ? FLAG_SCALE : 0;
  }

  /** Each of the rows goes in twice, under opposite masks. The arrays are reused by the next call. */
  of(rows: readonly number[]): ReturnType<MaskedLoss['batch']> {
    const { codes, random } = this;
    const { columns, softmaxes, inputWidth } = this.network;
    const { revealed, targets, weights } = this.feeds;
    for (const array of [revealed, targets, weights]) array.fill(0);
    for (const [pair, row] of rows.entries()) {
      const time = LEAST_TIME + (0.5 - LEAST_TIME) * random.uniform();
      for (let index = 0, place = softmaxes.width + columns.length - 1; index < columns.length; index++) {
        const { ordered, frequencies, scores } = columns[index];
        const code = codes[row * columns.length + index];
        if (ordered) place++;
        if (code === MASKED) continue;
        const hidden = 2 * pair + Number(random.uniform() < time);
        const shown = (hidden ^ 1) * inputWidth;
        const first = softmaxes.offsets[index];
        for (let token = 0; token < frequencies.length; token++) revealed[shown + first + token] = -frequencies[token];
        revealed[shown + first + tokenOf(code)]++;
        if (ordered) revealed[shown + place] = SCORE_SCALE * SCORE_GAIN * scores[code];
        revealed[hidden * inputWidth + softmaxes.width + index] = this.flagScale;
        weights[hidden * columns.length + index] = 1;
        targets[hidden * softmaxes.width + first + tokenOf(code)] = 1;
      }
    }
    return this.feeds;
  }

  /** Changes the first layer so that the usual inputs give the sums that these gave. */
  fold(): void {
    const { columns, softmaxes, embedding } = this.network;
    const { width } = embedding;
    const [flags, scores] = [softmaxes.width * width, (softmaxes.width + columns.length) * width];
    const folded = embedding.value.map(
      (weight, i) => weight * (i < flags ? 1 : i < scores ? this.flagScale : SCORE_SCALE),
    );
    for (const [index, { frequencies }] of columns.entries()) {
      for (let unit = 0; unit < width; unit++) {
        const at = (token: number) => (softmaxes.offsets[index] + token) * width + unit;
        const centre = frequencies.reduce((total, frequency, token) => total + frequency * folded[at(token)], 0);
        for (const token of frequencies.keys()) folded[at(token)] -= centre;
      }
    }
    embedding.value = folded;
  }
}
