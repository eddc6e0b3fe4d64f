import { once } from '../../base/once.js';
import { clamp, cumulative, sum } from '../../math/arrays.js';
import { countAtMost, sortedNumbers } from '../../math/sorting.js';
import type { AdoptedRules } from './adopted.js';
import { MARGIN_NATS } from './evidence.js';
import { Grid } from './grid.js';
import type { Regions } from './proposals.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

/**
 * How many rows of another real table the boxes of a family may be expected to hold: a share of the table and a number
 * for each box. Either pair of limits will do.
 */
const RISKS = [
  { share: 0.002, perBox: 0.6 },
  { share: 0.01, perBox: 0.1 },
];
/** No box is proposed for fewer expected rows than this, even between columns that have a box beyond chance. */
const LEAST_EXPECTED = 12;
/** A box must add this many expected rows to the larger ones of its pair. */
const LEAST_NEW_ROWS = 3;
/** About how many differently shaped boxes could be empty by chance around one cell. */
const SHAPES = 4;
/** The bins of a column of numbers grow with the square root of the people, within these bounds. */
const BINS = { perRoot: 0.33, least: 5, most: 20 };

/** Who is in a cell, if it is not one person. */
const NOBODY = -1;
const SEVERAL = -2;

/** A run of bins of each of two columns. */
interface Box {
  readonly x: readonly [first: number, last: number];
  readonly y: readonly [first: number, last: number];
  /** How many people unrelated columns would put there. */
  readonly expected: number;
}

export type Pair = readonly [SampleColumn, SampleColumn];

/**
 * Proposes the empty boxes on a coarse grid of each pair of columns, down to the size at which real rows start to fall
 * into them. A person who is alone in a box would have been ruled out by a search without them, so the share of such
 * people is the share of new rows that the boxes will rule out (Good and Turing's estimate). Where columns are related
 * by smooth trends that allows only the largest boxes, and where they are related by rules, nearly all.
 */
export function emptyBoxes(
  sample: RuleSearchSample,
  pairs: readonly Pair[],
  adopted: AdoptedRules,
): (Regions & { pair: Pair })[] {
  const { rows, people } = sample;
  const bins = clamp(Math.round(BINS.perRoot * Math.sqrt(people.count)), BINS.least, BINS.most);
  const gridOf = once((column: SampleColumn) => new Grid(column, people, bins));
  const search = (family: readonly Pair[]) => {
    // For each row, the largest box in which its person is alone.
    const lonely = new Float64Array(rows);
    const searched = family.map((pair) => {
      const [x, y] = pair.map(gridOf);
      const beyondChance = Math.log(pairs.length * x.counts.length * y.counts.length * SHAPES) + MARGIN_NATS;
      const table = new OwnerTable(x, y, sample);
      const found = table.boxes();
      const empty = found.filter(({ owner }) => owner === NOBODY).sort((a, b) => b.expected - a.expected);
      const isRelated = empty[0]?.expected >= beyondChance;
      const held = found.filter(({ owner, expected }) => owner !== NOBODY && (isRelated || expected >= beyondChance));
      table.markLonely(held, lonely);
      return { pair, x, y, empty: isRelated ? withoutOverlaps(empty, x, y) : [] };
    });
    const sizes = searched.flatMap(({ empty }) => empty.map(({ expected }) => expected));
    const bar = barFor(sortedNumbers(sizes), lonely.sort().reverse());
    return searched.flatMap(({ pair, x, y, empty }) => {
      const large = empty.filter(({ expected }) => expected > bar);
      return regionsOf(large, x, y).map((regions) => ({ ...regions, pair }));
    });
  };
  const isContinuous = (column: SampleColumn) => gridOf(column).isContinuous;
  // Where a chain of formulas links two columns, their ranges only show what it implies.
  const open = pairs.filter((pair) => !adopted.areChained(pair[0].name, pair[1].name) || !pair.some(isContinuous));
  // Two measurements are nearly always related by a trend, which must not raise the bar for other pairs.
  const families = Map.groupBy(open, (pair) => pair.every(isContinuous));
  return [...families.values()].flatMap(search);
}

/** The lowest size above which boxes are worth their risk. `sizes` ascend, and `lonely` descends. */
function barFor(sizes: Float64Array, lonely: Float64Array): number {
  for (let risk = Math.floor(RISKS[1].share * lonely.length); risk > 0; risk--) {
    const boxes = sizes.length - countAtMost(sizes, lonely[risk]);
    if (RISKS.some(({ share, perBox }) => risk <= Math.min(share * lonely.length, perBox * boxes))) return lonely[risk];
  }
  return lonely[0];
}

/** Who is in each cell of two grids. */
class OwnerTable {
  private readonly owners: Int32Array;
  private readonly width: number;

  constructor(
    private readonly x: Grid,
    private readonly y: Grid,
    private readonly sample: RuleSearchSample,
  ) {
    const [xs, ys, { ids }] = [x.codes, y.codes, sample.people];
    const width = y.counts.length;
    const owners = new Int32Array(x.counts.length * width).fill(NOBODY);
    for (let row = 0; row < xs.length; row++) {
      const cell = xs[row] * width + ys[row];
      if ((xs[row] | ys[row]) >= 0 && owners[cell] !== SEVERAL) owners[cell] = joined(owners[cell], ids[row]);
    }
    [this.owners, this.width] = [owners, width];
  }

  /** The boxes with nobody or one person in them that cannot be made longer along the second column. */
  boxes(): (Box & { owner: number })[] {
    const { x, y, owners, width, sample } = this;
    const [xTotals, yTotals] = [cumulative(x.counts), cumulative(y.counts)];
    const scale = sample.people.count / sample.rows ** 2;
    const boxes: (Box & { owner: number })[] = [];
    const strip = new Int32Array(width);
    const belongs = (bin: number, owner: number) => strip[bin] === NOBODY || strip[bin] === owner;
    for (let first = 0; first < x.counts.length; first++) {
      strip.fill(NOBODY);
      for (let last = first; last < Math.max(x.ordered, first + 1); last++) {
        let isOpen = false;
        for (let bin = 0; bin < width; bin++) strip[bin] = joined(strip[bin], owners[last * width + bin]);
        for (let bin = 0; bin < width; bin++) {
          const owner = strip[bin];
          if (owner === SEVERAL) continue;
          isOpen = true;
          let [low, high] = [bin, bin];
          if (bin < y.ordered) {
            while (low > 0 && belongs(low - 1, owner)) low--;
            while (high + 1 < y.ordered && belongs(high + 1, owner)) high++;
            if (owner === NOBODY) bin = high;
          }
          const expected = (xTotals[last + 1] - xTotals[first]) * (yTotals[high + 1] - yTotals[low]) * scale;
          if (expected >= LEAST_EXPECTED) boxes.push({ x: [first, last], y: [low, high], expected, owner });
        }
        if (!isOpen) break;
      }
    }
    return boxes;
  }

  /** Raises the figure of each row in these boxes to the box's size. */
  markLonely(boxes: readonly Box[], lonely: Float64Array): void {
    if (boxes.length === 0) return;
    const { x, y, owners, width } = this;
    const largest = new Float64Array(owners.length);
    for (const box of boxes) {
      for (const cell of cellsOf(box.x, box.y, width)) largest[cell] = Math.max(largest[cell], box.expected);
    }
    for (let row = 0; row < lonely.length; row++) {
      if ((x.codes[row] | y.codes[row]) >= 0)
        lonely[row] = Math.max(lonely[row], largest[x.codes[row] * width + y.codes[row]]);
    }
  }
}

function joined(a: number, b: number): number {
  return a === NOBODY || a === b ? b : b === NOBODY ? a : SEVERAL;
}

function binsOf([first, last]: Box['x']): number[] {
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

function cellsOf(x: Box['x'], y: Box['y'], width: number): number[] {
  const cells: number[] = [];
  for (let a = x[0]; a <= x[1]; a++) for (let b = y[0]; b <= y[1]; b++) cells.push(a * width + b);
  return cells;
}

/** Of boxes that come largest first, those that add enough to the ones before. */
function withoutOverlaps(boxes: readonly Box[], x: Grid, y: Grid): Box[] {
  const width = y.counts.length;
  const covered = new Uint8Array(x.counts.length * width);
  const expectedIn = (cell: number) => (x.counts[Math.floor(cell / width)] * y.counts[cell % width]) / x.codes.length;
  return boxes.filter((box) => {
    const fresh = cellsOf(box.x, box.y, width).filter((cell) => !covered[cell]);
    if (sum(fresh.map(expectedIn)) < LEAST_NEW_ROWS) return false;
    for (const cell of fresh) covered[cell] = 1;
    return true;
  });
}

/** Boxes that differ only in a label of the column with more bins make one region. */
function regionsOf(boxes: readonly Box[], x: Grid, y: Grid): Regions[] {
  const [listed, shared] =
    x.counts.length - x.ordered > y.counts.length - y.ordered ? (['x', 'y'] as const) : (['y', 'x'] as const);
  const { ordered } = { x, y }[listed];
  const groups = Map.groupBy(boxes, (box) => (box[listed][0] < ordered ? box : box[shared].join()));
  return [...groups.values()].map((group) => {
    const bins = (side: 'x' | 'y') => [...new Set(group.flatMap((box) => binsOf(box[side])))].sort((a, b) => a - b);
    const a = x.setOf(bins('x'), y.setOf(bins('y')));
    const b = y.setOf(bins('y'), a);
    const expected = (a.size * b.size) / x.codes.length;
    return { regions: [[a, b]], contains: (row, other) => a.has(row) && b.has(other), expected };
  });
}
