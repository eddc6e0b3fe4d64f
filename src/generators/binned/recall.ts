import type { Positions } from '../../encode/domain.js';
import { REMEMBERED_ROWS } from '../../encode/training.js';
import type { Past } from '../generator.js';
import { LOGIT_BOUND } from '../shared/softmaxes.js';
import { type TokenColumn, tokenOf } from './columns.js';

/**
 * A token's logit gains a learned gate times each of these: whether the row before had it, whether the one before that
 * did, whether any earlier row did, and how far its share of the earlier rows, plain and fading, exceeds its usual one.
 */
export const GATES = 5;
/** The weight of a row against the one after it, in the fading share. */
const FADING = 0.7;

/** What a history says for each of one column's tokens. One instance serves row after row. */
class Evidence {
  /** The tokens that the history holds, and `GATES` numbers for each. */
  count = 0;
  readonly tokens = new Int32Array(REMEMBERED_ROWS);
  readonly values = new Float32Array(REMEMBERED_ROWS * GATES);
  private readonly placeOf: Int32Array;
  private rows = 0;
  private weight = 1;

  constructor(private readonly column: TokenColumn) {
    this.placeOf = new Int32Array(column.size).fill(-1);
  }

  start(): void {
    for (let place = 0; place < this.count; place++) this.placeOf[this.tokens[place]] = -1;
    this.count = 0;
    this.rows = 0;
    this.weight = 1;
  }

  /** Takes the earlier rows' tokens, the latest first. A negative one is withheld. */
  add(token: number): void {
    const { values, placeOf } = this;
    if (token >= 0) {
      if (placeOf[token] < 0) {
        placeOf[token] = this.count;
        this.tokens[this.count] = token;
        for (let gate = 0; gate < GATES; gate++) values[this.count * GATES + gate] = 0;
        this.count++;
      }
      const at = placeOf[token] * GATES;
      if (this.rows < 2) values[at + this.rows] = 1;
      values[at + 2] = 1;
      values[at + 3]++;
      values[at + 4] += this.weight;
    }
    this.rows++;
    this.weight *= FADING;
  }

  finish(): void {
    const { values, tokens, rows } = this;
    const fadingRows = (1 - this.weight) / (1 - FADING);
    for (let place = 0, at = 0; place < this.count; place++, at += GATES) {
      const usual = this.column.frequencies[tokens[place]];
      values[at + 3] = Math.log(1 + values[at + 3] / rows / usual) / 2;
      values[at + 4] = Math.log(1 + values[at + 4] / fadingRows / usual) / 2;
    }
  }
}

/** Writes the evidence of some training rows, as `GATES` arrays of [rows, tokens]. `codes` is laid out by `codesOf`. */
export type WriteEvidence = (rows: Uint32Array, into: readonly Float32Array[]) => void;

/** Rows beyond the real ones take their histories from those in turn, as a teacher's rows take their context. */
export function evidenceWriter(
  columns: readonly TokenColumn[],
  codes: Int32Array,
  previous: Int32Array,
): WriteEvidence {
  const cellsPerRow = codes.length / previous.length;
  const evidences = columns.map((column) => new Evidence(column));
  return (rows, into) => {
    let start = 0;
    for (const row of rows) {
      for (const [index, evidence] of evidences.entries()) {
        evidence.start();
        let earlier = previous[row % previous.length];
        for (let back = 0; earlier >= 0 && back < REMEMBERED_ROWS; back++, earlier = previous[earlier])
          evidence.add(tokenOf(codes[earlier * cellsPerRow + index]));
        evidence.finish();
        for (let place = 0; place < evidence.count; place++) {
          for (let gate = 0; gate < GATES; gate++)
            into[gate][start + evidence.tokens[place]] = evidence.values[place * GATES + gate];
        }
        start += columns[index].size;
      }
    }
  };
}

/** Scales the odds of one column's tokens in the rows that were `asked` about by their gates, [rows, GATES]. */
export function recall(
  column: TokenColumn,
  cells: Positions,
  past: Past,
  asked: Uint32Array,
  odds: Float32Array,
  gates: Float32Array,
): void {
  const evidence = new Evidence(column);
  const { bins, size } = column;
  for (let i = 0; i < asked.length; i++) {
    const row = past.rows[asked[i]];
    const depth = Math.min(past.places[row], REMEMBERED_ROWS);
    evidence.start();
    for (let back = 1; back <= depth; back++) evidence.add(bins.tokenAt(cells[row - back]));
    evidence.finish();
    for (let place = 0; place < evidence.count; place++) {
      let logit = 0;
      for (let gate = 0; gate < GATES; gate++) logit += gates[i * GATES + gate] * evidence.values[place * GATES + gate];
      odds[i * size + evidence.tokens[place]] *= Math.exp(Math.min(logit, LOGIT_BOUND));
    }
  }
}
