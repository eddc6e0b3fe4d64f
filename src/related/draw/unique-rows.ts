import { once } from '../../base/once.js';
import type { Frame } from '../frame.js';

/** A group of columns that must be unique, and that has a link in it. Rules see to those that have none. */
interface Group {
  readonly links: readonly number[];
  readonly own: readonly string[];
  /** The parent that was drawn last. Its next frame has other rows, so the keys so far can be forgotten with it. */
  readonly scope: Frame;
  /** Two of its links are sorted afterwards. */
  readonly isUnordered: boolean;
}

/** The keys that a table's rows have used so far. */
export class UniqueRows {
  private readonly used = new WeakMap<Frame, Set<string>>();

  /** Records a row's keys and returns true, unless one of them is taken. */
  add(frame: Frame, row: number): boolean {
    const keys = groupsOf(frame).flatMap(({ links, own, scope, isUnordered }, index) => {
      const parents = links.map((link) => frame.links[link][row]);
      if (isUnordered) parents.sort((a, b) => a - b);
      if (parents.some((parent) => parent < 0)) return [];
      const key = [index, ...parents, ...own.map((name) => frame.values.get(name)?.[row])].join('\0');
      return [{ key, used: this.used.getOrInsertComputed(scope, () => new Set()) }];
    });
    if (keys.some(({ key, used }) => used.has(key))) return false;
    for (const { key, used } of keys) used.add(key);
    return true;
  }
}

const groupsOf = once((frame: Frame): Group[] => {
  const { key, unique, links: all } = frame.structure;
  const drawn = [...frame.world.frames.values()];
  const settled = [frame.ownerLink, ...frame.plan.references.flatMap(({ link, isLate }) => (isLate ? [] : [link]))];
  return [...(key ? [key] : []), ...unique].flatMap((columns) => {
    const links = settled.flatMap((link) =>
      link !== undefined && all[link].columns.every((name) => columns.includes(name)) ? [link] : [],
    );
    const own = columns.filter((name) => !links.some((link) => all[link].columns.includes(name)));
    // Stand-ins never repeat.
    if (links.length === 0 || !own.every((name) => frame.values.has(name) && !frame.field(name).codec.replaced))
      return [];
    const scope = drawn.findLast((other) => links.some((link) => frame.beyond(link) === other)) ?? frame;
    const isUnordered = frame.plan.references.some(({ pair }) => pair?.every((link) => links.includes(link)));
    return [{ links, own, scope, isUnordered }];
  });
});
