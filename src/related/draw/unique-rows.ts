import { once } from '../../base/once.js';
import type { Frame } from '../frame.js';

/** A group of columns that must be unique, and that has a link in it. Rules see to those that have none. */
interface Group {
  readonly links: readonly number[];
  readonly own: readonly string[];
  /** Columns that are only a part of a link, as a tenant's id may be. */
  readonly borrowed: readonly string[];
  /** The parent that was drawn last. Its next frame has other rows, so the keys so far can be forgotten with it. */
  readonly scope?: Frame;
  /** Two of its links are sorted afterwards. */
  readonly isUnordered: boolean;
}

/** The keys that a table's rows have used so far. */
export class UniqueRows {
  private readonly used = new WeakMap<Frame | UniqueRows, Set<string>>();

  /** Records a row's keys and returns true, unless one of them is taken. */
  add(frame: Frame, row: number): boolean {
    const keys = groupsOf(frame).flatMap(({ links, own, borrowed, scope, isUnordered }, index) => {
      const parents = links.map((link) => frame.links[link][row]);
      if (isUnordered) parents.sort((a, b) => a - b);
      if (parents.some((parent) => parent < 0)) return [];
      const cells = borrowed.map((column) => frame.cellsAt({ path: [], column }, Uint32Array.of(row))[0]);
      if (cells.includes(undefined)) return [];
      const key = [index, ...parents, ...cells, ...own.map((name) => frame.values.get(name)?.[row])].join('\0');
      return [{ key, used: this.used.getOrInsertComputed(scope ?? this, () => new Set()) }];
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
    const isIn = (chosen: readonly (number | undefined)[], name: string) =>
      chosen.some((link) => link !== undefined && all[link].columns.includes(name));
    const own = columns.filter((name) => !isIn(settled, name));
    const borrowed = columns.filter((name) => isIn(settled, name) && !isIn(links, name));
    // Stand-ins never repeat.
    const areLearned = own.every((name) => frame.values.has(name) && !frame.field(name).codec.replaced);
    if (own.length === columns.length || !areLearned) return [];
    const scope = drawn.findLast((other) => links.some((link) => frame.beyond(link) === other));
    const isUnordered = frame.plan.references.some(({ pair }) => pair?.every((link) => links.includes(link)));
    return [{ links, own, borrowed, scope, isUnordered }];
  });
});
