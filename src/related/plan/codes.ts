import { indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { labelsWithin } from '../../schema/kinds/labels.js';
import { labelPattern, standInLabels } from '../../schema/kinds/pattern.js';
import { keyTexts } from '../../schema/related/joins.js';
import type { Database } from '../../table/database.js';
import { isBlank } from '../../table/missing.js';
import type { Storage } from '../../table/storage.js';
import type { Cell } from '../../table/table.js';
import type { Frame } from '../frame.js';
import { isCopied, labelName } from '../links.js';

/**
 * Writes the cells of code lists and kept tables into their plans. A code list keeps the rows that some table may
 * release as labels, and those that its kept rows refer to. Each other row is replaced by a stand-in.
 */
export function planCopies(frames: readonly Frame[], database: Database, keepRare: boolean): void {
  const copied = frames.filter(({ structure }) => isCopied(structure));
  const released = new Map(copied.map((frame) => [frame, new Set<number>()]));
  const release = (frame: Frame, row: number): void => {
    const rows = released.get(frame);
    if (!rows || row < 0 || rows.has(row)) return;
    rows.add(row);
    for (const [link, parents] of frame.links.entries()) release(frame.beyond(link) as Frame, parents[row]);
  };
  for (const frame of frames) {
    if (frame.structure.role === 'kept' || keepRare) for (const row of indices(frame.rowCount)) release(frame, row);
    for (const [link, { parent, references }] of frame.structure.links.entries()) {
      const labels = new Set(frame.domains[frame.feature(labelName(frame.structure, link))]?.data.labels);
      for (const [row, key] of labels.size > 0 ? keyTexts(database.table(parent), references).entries() : []) {
        if (key !== undefined && labels.has(key)) release(frame.beyond(link) as Frame, row);
      }
    }
  }
  for (const [frame, rows] of released) {
    const kept = indices(frame.rowCount).filter((row) => rows.has(row));
    const withheld = indices(frame.rowCount).filter((row) => !rows.has(row));
    frame.plan.cells = frame.plan.header.map(({ name, storage }) => {
      const cells = database.table(frame.name).cells(name);
      const [source] = frame.sourcesOf(name);
      const parent = source && frame.reach(source.path, new Int32Array()).frame;
      const standIns = parent
        ? releasedKeys(parent, source.column, withheld.length)
        : standInsFor(
            Array.from(withheld, (row) => cells[row]),
            cells,
            storage,
            new Random('codes', frame.name, name),
          );
      return [...Array.from(kept, (row) => cells[row]), ...standIns];
    });
  }
}

function releasedKeys({ plan }: Frame, column: string, count: number): Cell[] {
  const keys = plan.cells?.[plan.header.findIndex(({ name }) => name === column)] ?? [];
  return Array.from({ length: count }, (_, row) => keys[row % keys.length] ?? null);
}

function standInsFor(withheld: readonly Cell[], all: readonly Cell[], storage: Storage, random: Random): Cell[] {
  const texts = all.filter((cell): cell is string => !isBlank(cell));
  if (withheld.length === 0 || texts.length === 0) return [...withheld];
  // A label is no date or amount. In a database, the conformer fills those that may not be empty.
  if (!['text', 'string', 'integer'].includes(storage.type) && storage.scale !== 0) return withheld.map(() => null);
  const { length = Infinity, most = Infinity } = storage;
  if (texts.every((text) => /^(?:0|[1-9]\d{0,14})$/.test(text))) {
    // Counting on from the last would give away how far the real numbers go.
    const first = 10 ** texts.reduce((longest, { length }) => Math.max(longest, length), 0) + 1;
    const last = first + withheld.length;
    if (last <= most && String(last).length <= length) return withheld.map((_, row) => String(first + row));
    // A narrow column has room only among the real numbers.
    const taken = new Set(texts);
    const limit = Math.min(most, 10 ** length - 1);
    let next = 0;
    const free = () => {
      while (taken.has(String(++next)));
      return next <= limit ? String(next) : undefined;
    };
    return withheld.map((cell) => free() ?? cell);
  }
  const standIns = standInLabels(labelPattern(texts), withheld.length, random, texts);
  return labelsWithin([...texts, ...standIns], length).slice(texts.length);
}
