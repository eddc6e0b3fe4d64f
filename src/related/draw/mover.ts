import { AllowedRegion } from '../../encode/allowed-region.js';
import type { Domain, Positions } from '../../encode/domain.js';
import type { Constraint } from '../../generators/generator.js';
import { clamp, indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { CellValue } from '../../rules/values.js';
import { EVERY_NUMBER } from '../../schema/kinds/labels.js';
import type { Move } from '../contents.js';
import { type Frame, positionsAt, type Rows } from '../frame.js';
import { basesOf, changeName, datesAs, endsBefore, LASTS, lastsName, NO_BASE, timeFor } from '../moves.js';
import { DUE } from '../schedule.js';
import type { Calendar } from './calendar.js';

/** A time is chosen among so many, whose gaps lie within this share of all gaps of the one that was drawn. */
const CANDIDATES = { count: 12, reach: 1 / 96 };

/** A feature that holds offsets, and what each row's is counted from. */
interface Part {
  readonly index: number;
  readonly domain: Domain;
  readonly bases: Float64Array;
}

/** One moving column in one step: the offsets that its rows may draw, and the values that those give. */
export class Mover {
  private readonly parts: Part[];
  private readonly lows: Float64Array;
  private readonly highs: Float64Array;

  constructor(
    private readonly frame: Frame,
    readonly move: Move,
    private readonly calendar: Calendar,
    private readonly rows: Rows,
  ) {
    this.parts = [];
    this.countFrom(basesOf(frame, move, rows));
    const field = frame.field(move.column);
    const bound = (edge: number, names: readonly string[], side: 'max' | 'min') =>
      names
        .map((name) => datesAs(field, frame, name, rows))
        .reduce(
          (bounds, given) => bounds.map((value, i) => (Number.isNaN(given[i]) ? value : Math[side](value, given[i]))),
          new Float64Array(rows.length).fill(edge),
        );
    // The rows still to come need room for their smallest steps.
    const least = Math.max(frame.domains[frame.feature(changeName(move))].data.lows[0] ?? 0, 0);
    const [, { bases: before }] = this.parts;
    const onlyRises = this.isTime || least > 0;
    // A date past the real ones may fit no partition of its table. A row whose time gets there is left out instead.
    const isCapped = field.isDate && !this.isTime && endsBefore(frame.plan, move).length === 0;
    const end = isCapped ? move.window[1] : Number.POSITIVE_INFINITY;
    this.lows = bound(move.window[0], move.after, 'max').map((low, i) =>
      onlyRises && !Number.isNaN(before[i]) ? Math.max(low, before[i], Math.min(before[i] + least, end)) : low,
    );
    this.highs = bound(move.window[1], move.before, 'min').map((high, i) =>
      Math.max(
        field.inward(high - Math.max(least * frame.left[rows[i]], timeFor(move, frame.left[rows[i]])), -1),
        this.lows[i],
      ),
    );
  }

  private get field() {
    return this.frame.field(this.move.column);
  }

  /** Whether it mostly takes the same step. */
  get isCounter(): boolean {
    const { weights, lows, highs } = this.parts[1].domain.data;
    return lows.some(
      (low, piece) => low !== 0 && low === highs[piece] && weights[piece] > this.parts[1].domain.numberMass / 2,
    );
  }

  get isTime(): boolean {
    return this.move === this.frame.plan.time;
  }

  /** Where a row has several bases, the one that was added last gives its value. */
  countFrom(parts: ReturnType<typeof basesOf>): void {
    for (const { feature, bases } of parts) {
      const index = this.frame.feature(feature);
      this.parts.push({ index, domain: this.frame.domains[index], bases });
    }
  }

  allows(i: number, value: number): boolean {
    return value >= this.lows[i] && value <= this.highs[i];
  }

  /** What is asked of each of its features. */
  constraints(): [feature: number, Constraint][] {
    const offsets = this.parts.map(({ index, domain, bases }): [number, Constraint] => {
      const noBase = domain.data.labels.indexOf(NO_BASE);
      const known = bases.map((base) =>
        Number.isNaN(base) && noBase >= 0 ? domain.numberPieces + noBase : Number.NaN,
      );
      const at = (edges: Float64Array, tie: number) =>
        bases.map((base, i) => (Number.isNaN(base) ? Number.NaN : domain.positionOf(edges[i] - base, tie)));
      if (domain.numberPieces === 0) return [index, { known }];
      const allowedRegion = new AllowedRegion(domain, { ranges: EVERY_NUMBER, labels: { only: [] }, missing: true });
      return [index, { known, allowedRegion, bounds: { low: at(this.lows, 0), high: at(this.highs, 1) } }];
    });
    const { frame, move, rows } = this;
    if (!move.isCensored) return offsets;
    const index = frame.feature(lastsName(move));
    return [...offsets, [index, { known: positionsAt(frame.positions[index], frame.before(rows)) }]];
  }

  /** Ends a history at the window's end, or short of it, as its first row has drawn. */
  keepToEnd(lasts: readonly CellValue[]): void {
    const end = this.move.window[1];
    const [, { domain, bases: before }] = this.parts;
    const longest = domain.data.highs.at(-1) ?? 0;
    const short = this.calendar.snap(Float64Array.of(this.field.beside(end, -1)))[0];
    for (const [i, row] of this.rows.entries()) {
      if (lasts[i] === LASTS.no) this.highs[i] = Math.max(Math.min(this.highs[i], short), this.lows[i]);
      else if (lasts[i] === LASTS.yes) {
        // No gap may be longer than the real ones to get there.
        const earliest = end - longest * this.frame.left[row];
        const reach = Math.min(this.highs[i], before[i] + longest || Number.POSITIVE_INFINITY);
        this.lows[i] = Math.max(this.lows[i], Math.min(earliest, reach));
      }
    }
  }

  /** Keeps each row's time at the one that is due, or before it, as the row has drawn. */
  keepTo(times: Float64Array, due: readonly CellValue[]): void {
    for (const [i, time] of times.entries()) {
      if (Number.isNaN(time) || time > this.move.window[1] || due[i] === DUE.passed) continue;
      this.highs[i] = due[i] === DUE.now ? time : Math.max(Math.min(this.highs[i], time), this.lows[i]);
      if (due[i] === DUE.now) this.lows[i] = time;
    }
  }

  /** The offsets as they are once the values are settled. */
  settled(drawn: readonly Positions[], values: Float64Array): [feature: number, Positions][] {
    return this.parts.map(({ index, domain, bases }) => [
      index,
      drawn[index].map((position, i) => {
        if (!Number.isNaN(values[i] - bases[i]))
          return domain.positionOf(this.field.spellable(values[i] - bases[i]), position % 1);
        return position;
      }),
    ]);
  }

  /** The values that drawn offsets give, or NaN where the column is left to be drawn as it is. */
  values(drawn: readonly Positions[], random: Random): Float64Array {
    const values = new Float64Array(this.rows.length).fill(Number.NaN);
    const tries = this.isTime ? CANDIDATES.count : 1;
    for (const { index, domain, bases } of this.parts) {
      const counted = indices(bases.length).filter(
        (i) => !Number.isNaN(bases[i]) && drawn[index][i] < domain.numberPieces,
      );
      const candidates = new Float64Array(counted.length * tries);
      for (const [place, i] of counted.entries()) {
        const first = clamp(bases[i] + domain.valueAt(drawn[index][i]), this.lows[i], this.highs[i]);
        candidates[place * tries] = first;
        for (let turn = 1; turn < tries; turn++) {
          const other = bases[i] + domain.valueAt(nearby(domain, drawn[index][i], random));
          // Moved onto the bound, such times would pile up on the window's last day.
          candidates[place * tries + turn] = this.allows(i, other) ? other : first;
        }
      }
      const snapped = this.calendar.snap(candidates);
      const weights = this.calendar.weigh(snapped);
      for (const [place, i] of counted.entries())
        values[i] = snapped[place * tries + random.weighted(weights, place * tries, tries)];
    }
    return values;
  }

  /** Whether each row's finished value is one that no real row could have. `moved` is what `values` gave. */
  faults(moved: Float64Array): Uint8Array {
    const values = this.frame.numbersAt(this.move.column, this.rows);
    const weights = this.calendar.weigh(values);
    const sinceParents = this.parts.slice(2);
    const slack = this.field.step(this.move.window[1]);
    return Uint8Array.from(values, (value, i) => {
      if (Number.isNaN(value)) return 0;
      const isUncounted = this.parts.some(({ domain, bases }) => domain.numberPieces > 0 && !Number.isNaN(bases[i]));
      if (Number.isNaN(moved[i]) && isUncounted) return 1;
      // The history may have left no time near the parent that was chosen.
      const isFarOff = ({ domain: { data }, bases }: Part) =>
        value - bases[i] < data.lows[0] - slack || value - bases[i] > data.highs[data.highs.length - 1] + slack;
      if (sinceParents.some(isFarOff)) return 1;
      return Number(
        weights[i] === 0 || (this.isTime && !(value > this.lows[i] - slack && value < this.highs[i] + slack)),
      );
    });
  }

  /** The last resort for a time that was drawn as it is. */
  confine(): void {
    const values = this.frame.values.get(this.move.column) ?? [];
    for (const [i, row] of this.rows.entries())
      if (Number(values[row] ?? Number.NaN) < this.lows[i]) values[row] = this.field.inward(this.lows[i], 1);
  }
}

/** A gap that many rows have exactly, such as 0 or 7 days, stays as it is. */
function nearby(domain: Domain, position: number, random: Random): number {
  const { lows, highs, weights } = domain.data;
  const reach = CANDIDATES.reach * domain.numberMass;
  const isHeap = (piece: number) => lows[piece] === highs[piece] && weights[piece] > reach / 2;
  if (isHeap(Math.floor(position))) return position;
  const other = domain.positionAt(domain.massAt(position) + (2 * random.uniform() - 1) * reach, 0, domain.numberPieces);
  return isHeap(Math.floor(other)) ? position : other;
}
