import { writeFileSync } from 'node:fs';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { resultPath } from '../support.js';

const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#555555'];

/** Writes an SVG with one line for each of `keys`, which run from 0 to 1, against the column `x`. */
export function writeLineChart(
  file: string,
  rows: readonly Record<string, unknown>[],
  x: string,
  keys: readonly string[],
): void {
  const points = keys.flatMap((key) => rows.map((row) => ({ key, x: row[x], y: row[key] })));
  const chart = Plot.plot({
    document: parseHTML('<html></html>').document as unknown as Document,
    width: 560,
    height: 300,
    marginTop: 36,
    marginBottom: 40,
    style: { background: 'white', color: '#222', fontSize: '12px' },
    x: { type: 'point', label: x, domain: rows.map((row) => row[x]), padding: 0.1 },
    y: { domain: [0, 1], grid: true, label: null },
    color: { domain: keys, range: COLOURS },
    marks: [
      Plot.line(points, { x: 'x', y: 'y', stroke: 'key', strokeWidth: 2, marker: 'circle' }),
      keys.map((key, place) =>
        Plot.text([key], {
          frameAnchor: 'top-left',
          dx: 120 * place,
          dy: -28,
          fill: COLOURS[place],
          fontWeight: 'bold',
        }),
      ),
    ],
  });
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  writeFileSync(resultPath(file), `${chart.outerHTML}\n`);
}
