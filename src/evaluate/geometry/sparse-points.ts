import { blocksOf, type Points } from './points.js';

/** Points by their coordinates that are not zero, which for a category is one. Those of a row lie from its start to the next. */
export interface SparsePoints {
  readonly width: number;
  readonly starts: Uint32Array;
  readonly axes: Uint32Array;
  readonly values: Float32Array;
}

const BLOCK_ROWS = 512;

export function toSparse(points: Points): SparsePoints {
  const { width } = points;
  const starts = new Uint32Array(points.count + 1);
  let [axes, values] = [new Uint32Array(), new Float32Array()];
  let end = 0;
  for (const { first, count, block } of blocksOf(points, BLOCK_ROWS)) {
    if (end + block.length > values.length) {
      const bytes = 4 * (2 * end + block.length);
      [axes, values] = [new Uint32Array(axes.buffer.transfer(bytes)), new Float32Array(values.buffer.transfer(bytes))];
    }
    for (let row = 0; row < count; row++) {
      for (let axis = 0; axis < width; axis++) {
        const value = block[row * width + axis];
        if (value === 0) continue;
        axes[end] = axis;
        values[end++] = value;
      }
      starts[first + row + 1] = end;
    }
  }
  return { width, starts, axes, values };
}

export function takeSparse({ width, starts, axes, values }: SparsePoints, rows: Uint32Array): SparsePoints {
  const size = rows.reduce((total, row) => total + starts[row + 1] - starts[row], 0);
  const taken = {
    width,
    starts: new Uint32Array(rows.length + 1),
    axes: new Uint32Array(size),
    values: new Float32Array(size),
  };
  for (let i = 0, end = 0; i < rows.length; i++) {
    for (let at = starts[rows[i]]; at < starts[rows[i] + 1]; at++, end++) {
      taken.axes[end] = axes[at];
      taken.values[end] = values[at];
    }
    taken.starts[i + 1] = end;
  }
  return taken;
}

export function coordinateOf({ starts, axes, values }: SparsePoints, row: number, axis: number): number {
  for (let at = starts[row]; at < starts[row + 1]; at++) if (axes[at] === axis) return values[at];
  return 0;
}
