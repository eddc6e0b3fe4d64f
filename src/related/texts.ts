import type { TaskOptions } from '../base/task.js';
import { indices } from '../math/arrays.js';
import type { FitOptions } from '../model/options.js';
import { fitTexts } from '../model/texts.js';
import { takeApart } from '../schema/compound/compound.js';
import { isLearnedText } from '../schema/kinds/text.js';
import type { ColumnSchema } from '../schema/schema.js';
import { type Column, Table } from '../table/table.js';
import { type Place, writeTexts } from '../text/write.js';
import { OWNER, type Path } from './contents.js';
import { assemble } from './draw/assemble.js';
import type { Frame } from './frame.js';
import { isCopied } from './links.js';
import type { RealTable } from './plan/read.js';

export function hasLearnedText({ frame }: RealTable): boolean {
  return !isCopied(frame.structure) && frame.plan.schema.columns.some(isLearnedText);
}

/** Learns the texts of related tables into their plans. */
export async function fitRelatedTexts(tables: readonly RealTable[], options: FitOptions & { readonly seed: number }) {
  const real = new Map(tables.map(({ frame, table }) => [frame, table]));
  const learned = tables.filter(hasLearnedText);
  const sources = learned.map(({ frame, people }) => ({
    ...surroundingsOf(frame, (other) => real.get(other) as Table),
    people,
    name: frame.name,
    schema: ownSchema(frame),
  }));
  const everyone = tables.map(({ frame, table }) => ({ table, schema: frame.plan.schema }));
  for (const [index, texts] of (await fitTexts(sources, everyone, options)).entries())
    learned[index].frame.plan.texts = texts;
}

/** Writes a drawn frame's texts over its filler. */
export async function writeFrameTexts(
  frame: Frame,
  place: Pick<Place, 'seed' | 'firstRow'>,
  task: TaskOptions,
): Promise<void> {
  const { texts } = frame.plan;
  if (!texts) return;
  const { table: surroundings } = surroundingsOf(frame, (other) =>
    takeApart(assemble(other), other.plan.schema.compounds),
  );
  const filler = new Table(texts.flatMap(({ column }) => frame.columns.get(column) ?? []));
  const { columns } = await writeTexts(filler, texts, { ...place, table: frame.name, surroundings }, task);
  for (const column of columns) frame.columns.set(column.name, column);
}

/** A frame's own columns, and beside them those of each row's parents and of its owners all the way up. */
function surroundingsOf(frame: Frame, tableOf: (frame: Frame) => Table): { table: Table; columns: ColumnSchema[] } {
  const rows = indices(frame.rowCount);
  const paths: Path[] = [[], ...frame.links.flatMap((_, link) => (link === frame.ownerLink ? [] : [[link]]))];
  for (let path = [OWNER], owner = frame.beyond(OWNER); owner; path = [...path, OWNER], owner = owner.beyond(OWNER))
    paths.push(path);
  const all = paths
    .filter((path) => path.length === 0 || frame.beyond(path[0]))
    .flatMap((path) => {
      const reached = frame.reach(path, rows);
      const table = tableOf(reached.frame);
      const prefix =
        path.length === 0
          ? ''
          : `${path.map((step, index) => stepName(frame.reach(path.slice(0, index), rows).frame, step)).join('.')}.`;
      return ownSchema(reached.frame)
        .columns.filter(({ name }) => table.names.includes(name))
        .map((schema) => {
          const { storage, entries, codes } = table.column(schema.name);
          const name = prefix + schema.name;
          const taken = Uint32Array.from(reached.rows, (row) => (row < 0 ? entries.length : codes[row]));
          const column: Column = { name, storage, entries: [...entries, schema.missing], codes: taken };
          return { column, schema: { ...schema, name } };
        });
    });
  return { table: new Table(all.map(({ column }) => column)), columns: all.map(({ schema }) => schema) };
}

/** An owner goes by its table. Several links may lead to one table, so those go by their keys. */
function stepName(from: Frame, step: number): string | undefined {
  return step === OWNER ? from.beyond(step)?.name : `(${from.structure.links[step].columns.join(', ')})`;
}

/** Without the columns of other rows that its rules name. */
function ownSchema({ plan: { schema, given } }: Frame) {
  return { ...schema, columns: schema.columns.filter(({ name }) => !given.some((one) => one.name === name)) };
}
