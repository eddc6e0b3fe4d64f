import { indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { NearKey } from '../contents.js';
import type { Frame } from '../frame.js';
import { repeatTest } from '../near-keys.js';

/** Under this share of the rows repeats a near key. */
const MOST_REPEATS = 0.03;
/** A share so small needs more rows than other searches do. */
const SAMPLE_ROWS = 20_000;
const MOST_MEMBERS = 3;

/** Finds labels and parents that seldom come twice in a history, or twice at one time: a product in an order, say. */
export function findNearKeys(frame: Frame): NearKey[] {
  const { time, hasHistories, references } = frame.plan;
  if (!hasHistories) return [];
  const rows = new Random('near keys').choose(frame.rowCount, SAMPLE_ROWS);
  const members = [
    ...frame.fields
      .filter(({ name, isNumber, codec }) => frame.values.has(name) && !isNumber && !codec.replaced)
      .map(({ name }) => ({ columns: [name], links: [] })),
    ...references.filter(({ isLate }) => !isLate).map(({ link }) => ({ columns: [], links: [link] })),
  ];
  const measured = (key: Omit<NearKey, 'share'>, among: Uint32Array = rows): NearKey => ({
    ...key,
    share: among.filter(repeatTest(frame, key)).length / among.length,
  });

  return [[], ...(time ? [[time.column]] : [])].flatMap((columns) => {
    let key = measured({ columns, links: [] });
    // Each member must at least halve the repeats, or it is only one more way for rows to differ.
    for (let size = 0; size < MOST_MEMBERS && key.share > 0; size++) {
      const [best] = members
        .map((one) => measured({ columns: [...key.columns, ...one.columns], links: [...key.links, ...one.links] }))
        .sort((a, b) => a.share - b.share);
      if (!best || best.share > key.share / 2 || (key.share <= MOST_REPEATS && best.share > key.share / 8)) break;
      key = best;
    }
    if (key.share > MOST_REPEATS || key.columns.length + key.links.length === 0) return [];
    return { ...key, share: Number(measured(key, indices(frame.rowCount)).share.toPrecision(1)) };
  });
}
