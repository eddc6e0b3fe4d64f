import { useState } from 'preact/hooks';
import { nameOf } from '../../report/wording.js';
import type { Preview } from '../protocol.js';
import { Name, Tabs } from './controls.js';

const PAGE_ROWS = 15;
const NUMBER = /^[-+$€£]?[\d.,]+%?$/;

/** The first rows of each table, a page at a time. */
export function Rows({ previews }: { previews: readonly Preview[] }) {
  const [chosen, choose] = useState(0);
  const table = <Pages key={chosen} preview={previews[chosen]} />;
  if (previews.length === 1) return table;
  return (
    <Tabs
      small
      label="Tables"
      value={chosen}
      options={previews.map(({ name = '' }, place) => [place, nameOf(name)])}
      onChange={choose}
    >
      {table}
    </Tabs>
  );
}

function Pages({ preview: { columns, rows, total, filled } }: { preview: Preview }) {
  const [first, setFirst] = useState(0);
  const shown = rows.slice(first, first + PAGE_ROWS);
  const end = first + shown.length;
  const aligns = columns.map((_, place) =>
    rows.every((row) => row[place] === '' || NUMBER.test(row[place])) ? 'number' : undefined,
  );
  const [from, to, all] = [Math.min(first + 1, end), end, total].map((amount) => amount.toLocaleString('en'));
  return (
    <div class="panel">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it sideways */}
      <section class="rows" tabIndex={0} aria-label="Rows">
        <table>
          <thead>
            <tr>
              {columns.map((name, place) => (
                <th key={place} class={aligns[place]}>
                  <Name>{name}</Name>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, place) => (
                  <td key={place} class={aligns[place]}>
                    {filled?.places[first + row].includes(place) ? <mark>{cell}</mark> : <bdi>{cell}</bdi>}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <div class="beside margin">
        <p class="help" role="status">
          Rows {from} to {to} of {all}.{end === rows.length && end < total && ' The download has the rest.'}
        </p>
        <p class="buttons">
          <button
            type="button"
            class="button"
            aria-disabled={first === 0}
            onClick={() => setFirst(Math.max(0, first - PAGE_ROWS))}
          >
            Previous
          </button>
          <button
            type="button"
            class="button"
            aria-disabled={end === rows.length}
            onClick={() => end < rows.length && setFirst(end)}
          >
            Next
          </button>
        </p>
      </div>
    </div>
  );
}
