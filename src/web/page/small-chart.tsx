import type { ColumnView } from '../protocol.js';
import { Name } from './controls.js';
import { percent } from './words.js';

const MOST_BARS = 4;

/** A column's real values at a glance: a histogram, its commonest labels, or a few cells where it has no plot. */
export function SmallChart({ column: { plot, examples } }: { column: ColumnView }) {
  if (!plot?.labels.length) {
    return (
      <p class="examples">{examples.length === 0 ? 'Empty' : examples.map((cell) => <Name key={cell}>{cell}</Name>)}</p>
    );
  }
  const { labels, real, ranges } = plot;
  if (ranges > MOST_BARS) {
    const tallest = Math.max(...real.slice(0, ranges));
    const rest = real.slice(ranges).reduce((total, share) => total + share, 0);
    return (
      <div class="spark" role="img" aria-label={`Values from ${labels[0]} to ${labels[ranges - 1]}`}>
        <div>
          {real.slice(0, ranges).map((share, bar) => (
            <i
              key={bar}
              style={{ height: `${(100 * share) / tallest}%` }}
              title={`${labels[bar]}: ${percent(share)}`}
            />
          ))}
        </div>
        <p>
          <span>{labels[0]}</span>
          {rest > 0 && (
            <span>
              {percent(rest)} {labels[ranges] === '(missing)' ? 'empty' : 'other'}
            </span>
          )}
          <span>{labels[ranges - 1]}</span>
        </p>
      </div>
    );
  }
  const shown = labels.length > MOST_BARS ? MOST_BARS - 1 : labels.length;
  const bars = labels.slice(0, shown).map((label, bar): [string, number] => [label, real[bar]]);
  if (shown < labels.length) bars.push(['Others', real.slice(shown).reduce((total, share) => total + share)]);
  return (
    <div class="bars">
      {bars.map(([label, share], bar) => (
        <p key={bar} class={bar < shown ? undefined : 'rest'}>
          <Name>{label}</Name>
          <span>
            <i style={{ width: `${100 * share}%` }} />
          </span>
          <span>{percent(share)}</span>
        </p>
      ))}
    </div>
  );
}
