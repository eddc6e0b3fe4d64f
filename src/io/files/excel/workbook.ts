import { posix } from 'node:path';
import { PackedEntries } from '../../../table/entries.js';
import { type Archive, decodeXml, localName } from './archive.js';
import { CellText } from './cell-text.js';
import { type NumberFormat, numberFormat } from './number-formats.js';

export interface Sheet {
  readonly name: string;
  readonly hidden: boolean;
  /** Absent for a tab without cells, such as a chart. */
  readonly part?: string;
}

/** What all sheets share. */
export interface Workbook {
  readonly archive: Archive;
  readonly sheets: readonly Sheet[];
  /** Days count from 1904, as in old versions for the Mac. */
  readonly date1904: boolean;
  /** One for each cell style. */
  readonly formats: readonly NumberFormat[];
  readonly strings: PackedEntries;
}

interface Relation {
  readonly id?: string;
  /** The last word of its address, which is the same in the strict and the transitional standard. */
  readonly type: string;
  readonly part: string;
}

const USUAL_WORKBOOK = 'xl/workbook.xml';

export async function openWorkbook(archive: Archive): Promise<Workbook> {
  const partOf = (relations: Relation[], wanted: string) =>
    relations.find(({ type, part }) => type === wanted && archive.has(part))?.part;
  const main = partOf(await relationsOf(archive, ''), 'officeDocument') ?? USUAL_WORKBOOK;
  const relations = await relationsOf(archive, main);
  const sheets: Sheet[] = [];
  let date1904 = false;
  await archive.parse(main, {
    open(tag, attributes) {
      if (tag === 'workbookPr') date1904 ||= ['1', 'true'].includes(attributes().date1904 ?? '');
      if (tag !== 'sheet') return;
      const { name = '', state = 'visible' } = attributes();
      const id = Object.entries(attributes()).find(([key]) => localName(key) === 'id')?.[1];
      const relation = relations.find((candidate) => candidate.id === id);
      const part = relation?.type === 'worksheet' ? relation.part : undefined;
      sheets.push({ name: decodeXml(name), hidden: state !== 'visible', part });
    },
  });
  if (sheets.length === 0) throw new Error('no sheet inside');
  const formats = await readFormats(archive, partOf(relations, 'styles'));
  return {
    archive,
    sheets,
    date1904,
    formats,
    strings: await readStrings(archive, partOf(relations, 'sharedStrings')),
  };
}

async function relationsOf(archive: Archive, part: string): Promise<Relation[]> {
  const folder = posix.dirname(part);
  const list = posix.join(folder, '_rels', `${posix.basename(part)}.rels`);
  const relations: Relation[] = [];
  if (!archive.has(list)) return relations;
  await archive.parse(list, {
    open(tag, attributes) {
      if (tag !== 'Relationship') return;
      const { Id: id, Type = '', Target = '' } = attributes();
      relations.push({ id, type: posix.basename(Type), part: posix.resolve('/', folder, decodeXml(Target)) });
    },
  });
  return relations;
}

async function readFormats(archive: Archive, part?: string): Promise<NumberFormat[]> {
  if (!part) return [];
  const codes = new Map<number, string>();
  const ids: number[] = [];
  // Other lists hold formats and styles too, which no cell refers to.
  let list = '';
  await archive.parse(part, {
    open(tag, attributes) {
      const { numFmtId = '0', formatCode = '' } = attributes();
      if (tag === 'numFmts' || tag === 'cellXfs') list = tag;
      else if (list === 'numFmts' && tag === 'numFmt') codes.set(Number(numFmtId), decodeXml(formatCode));
      else if (list === 'cellXfs' && tag === 'xf') ids.push(Number(numFmtId));
    },
    close(tag) {
      if (tag === list) list = '';
    },
  });
  return ids.map((id) => numberFormat(id, codes.get(id)));
}

async function readStrings(archive: Archive, part?: string): Promise<PackedEntries> {
  const strings = new PackedEntries();
  if (!part) return strings;
  const content = new CellText();
  await archive.parse(part, {
    open: (tag) => content.open(tag),
    text: (text) => content.text(text),
    close(tag) {
      if (tag === 'si') strings.push(content.take());
      else content.close(tag);
    },
  });
  return strings;
}
