import { toTable } from '../table/rows.js';
import type { Table } from '../table/table.js';
import type { Finding } from './audit/auditor.js';
import type { RowScores } from './result.js';

/** One line for each synthetic row, counted from 1. */
export function scoreTable(scores: RowScores, findings?: readonly (Finding | null)[]): Table {
  const rounded = (value: number) => Number(value.toPrecision(5));
  return toTable(
    scores.alpha.map((alpha, row) => ({
      row: row + 1,
      ...(findings && { kept: findings[row] === null, reason: findings[row]?.reason, column: findings[row]?.column }),
      alpha: rounded(alpha),
      authentic: scores.authentic[row],
      distance: rounded(scores.distance[row]),
      distanceRatio: rounded(scores.distanceRatio[row]),
    })),
  );
}
