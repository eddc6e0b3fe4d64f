/** Rows of cells as places in one text, which saves making a string of each cell. */
export interface SpanRows {
  readonly text: string;
  /** The same text in UTF-16LE, with room for one more unit. */
  readonly units: DataView;
  /** Where each cell starts and ends, row after row. */
  readonly bounds: Int32Array;
  readonly width: number;
  readonly count: number;
}

export function cellAt({ text, bounds, width }: SpanRows, row: number, column: number): string {
  const at = 2 * (row * width + column);
  return text.slice(bounds[at], bounds[at + 1]);
}

export function cellsAt(rows: SpanRows, row: number): string[] {
  const cells: string[] = [];
  for (let column = 0; column < rows.width; column++) cells.push(cellAt(rows, row, column));
  return cells;
}
