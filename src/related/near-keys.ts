import type { NearKey } from './contents.js';
import type { Frame } from './frame.js';

/** A row is compared with so many of those before it. */
const LOOK_BACK = 256;

/** Tests whether a row agrees with an earlier one of its history in all of a key's columns and links. */
export function repeatTest(frame: Frame, { columns, links }: Omit<NearKey, 'share'>): (row: number) => boolean {
  const time = columns.find((name) => name === frame.plan.time?.column);
  const times = time === undefined ? undefined : frame.values.get(time);
  const parts = [...columns.map((name) => frame.values.get(name) ?? []), ...links.map((link) => frame.links[link])];
  return (row) => {
    const first = row - Math.min(frame.places[row], LOOK_BACK);
    for (let earlier = row - 1; earlier >= first && times?.[earlier] === times?.[row]; earlier--) {
      let part = 0;
      while (part < parts.length && parts[part][earlier] === parts[part][row]) part++;
      if (part === parts.length) return true;
    }
    return false;
  };
}

/** Tells of each drawn row whether it keeps repeats to their real share. A network alone makes too many. */
export function nearKeyRation(frame: Frame): (row: number) => boolean {
  const keys = frame.plan.nearKeys.map((key) => ({ share: key.share, isRepeat: repeatTest(frame, key), repeats: 0 }));
  let rows = 0;
  return (row) => {
    const repeated = keys.filter(({ isRepeat }) => isRepeat(row));
    if (repeated.some(({ share, repeats }) => repeats >= share * rows)) return false;
    for (const key of repeated) key.repeats++;
    rows++;
    return true;
  };
}
