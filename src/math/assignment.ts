/**
 * The least total cost of pairing each of `size` rows with a column of its own, by shortest augmenting paths
 * (Jonker and Volgenant 1987). `costs` is row by row, and finite.
 */
export function cheapestAssignment(costs: Float64Array, size: number): number {
  const rowPrices = new Float64Array(size);
  const columnPrices = new Float64Array(size);
  const rowOfColumn = new Int32Array(size).fill(-1);
  const lengths = new Float64Array(size);
  const previous = new Int32Array(size);
  const settled = new Uint8Array(size);

  for (let start = 0; start < size; start++) {
    lengths.fill(Infinity);
    settled.fill(0);
    let end = -1;
    let travelled = 0;
    for (let row = start; row >= 0; row = rowOfColumn[end]) {
      const from = end;
      const base = travelled - rowPrices[row];
      travelled = Infinity;
      for (let column = 0; column < size; column++) {
        if (settled[column]) continue;
        const length = base + costs[row * size + column] - columnPrices[column];
        if (length < lengths[column]) {
          lengths[column] = length;
          previous[column] = from;
        }
        if (lengths[column] < travelled) {
          travelled = lengths[column];
          end = column;
        }
      }
      settled[end] = 1;
    }

    rowPrices[start] += travelled;
    for (let column = 0; column < size; column++) {
      if (!settled[column] || column === end) continue;
      rowPrices[rowOfColumn[column]] += travelled - lengths[column];
      columnPrices[column] -= travelled - lengths[column];
    }
    for (let column = end; column >= 0; column = previous[column]) {
      rowOfColumn[column] = previous[column] < 0 ? start : rowOfColumn[previous[column]];
    }
  }
  return rowOfColumn.reduce((total, row, column) => total + costs[row * size + column], 0);
}
