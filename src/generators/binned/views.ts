import type { Random } from '../../math/random.js';
import { argsort } from '../../math/sorting.js';
import type { Network, View } from './network.js';

/** Which of a row's cells a turn sees: the `known` share of all, and all that come before both it and the turn `drawnUntil`. */
interface Use {
  readonly known: number;
  readonly drawnUntil: number;
}

/** The shares of rows that are seen as by a plain draw, an imputation, a best guess and a condition. */
const SHARES = Float64Array.of(0.6, 0.16, 0.12, 0.12);
/** The mean number of conditions in such a row. */
const CONDITIONS = 1.5;

/**
 * Chooses what each turn of a queried network sees in each row of `codes`, as one of the sampler's uses would have it.
 * No turn sees its own cell, so every cell of every row can carry a loss.
 */
export function writeViews(
  network: Network,
  codes: Int32Array,
  random: Random,
  { toLater, toEarlier, regressors }: Record<keyof View, Float32Array>,
): void {
  const { order, ordered, layout } = network;
  const turns = argsort(order);
  const rows = toLater.length / order.length;
  const lists = ordered.map((index) => network.regressorsOf(index));
  for (let row = 0, cell = 0; cell < codes.length; row++, cell += layout.columns.length) {
    const { known, drawnUntil } = drawUse(order.length, random);
    for (let turn = 0; turn < order.length; turn++) {
      const isKnown = known > 0 && random.uniform() < known;
      toEarlier[turn * rows + row] = Number(isKnown);
      toLater[turn * rows + row] = Number(isKnown || turn < drawnUntil);
    }
    for (const [place, list] of lists.entries()) {
      for (const [k, other] of list.entries()) {
        const shown = (turns[other] < turns[ordered[place]] ? toLater : toEarlier)[turns[other] * rows + row];
        const at = (row * list.length + k) * ordered.length + place;
        regressors[at] = shown * network.regressorInput(other, codes[cell + other]);
      }
    }
  }
}

function drawUse(turns: number, random: Random): Use {
  const u = random.uniform();
  const uses = [
    { known: 0, drawnUntil: turns },
    { known: u, drawnUntil: turns },
    { known: 1 - u * u, drawnUntil: 0 },
    { known: CONDITIONS / turns, drawnUntil: Math.floor(u * turns) },
  ];
  return uses[random.weighted(SHARES)];
}
