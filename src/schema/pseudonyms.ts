import { countCodes, indices } from '../math/arrays.js';
import { entriesOf, makeColumn } from '../table/entries.js';
import { type Storage, withDefaults } from '../table/storage.js';
import { type Column, Table } from '../table/table.js';
import { type DetailSpan, findContacts, withoutOverlaps } from './details/find-details.js';
import { findNames } from './details/find-names.js';
import { Lexicon } from './details/lexicon.js';
import { type LabelSort, mayHoldNames, sortOfLabels } from './details/name-columns.js';
import { holdsPersonIds, mayHoldPersonIds, personIdIn } from './details/person-ids.js';
import { realSpans, StandIns, textOf } from './details/stand-in-register.js';
import { NUMBER_DIGITS } from './details/stand-ins.js';
import { codecFor, kindOf } from './kinds/index.js';
import { isLearnedText } from './kinds/text.js';
import type { ColumnSchema, Schema } from './schema.js';

/** Stand-ins for the personal details inside a table's labels. They are never saved. */
export interface Pseudonyms {
  /** Rewrites any table with these columns. Details not met before get stand-ins too, and stand-ins stay as they are. */
  apply(table: Table): Table;
  /** The columns in which the real table has details. */
  readonly columns: readonly string[];
}

/** A column whose labels, or whose words among numbers or dates, are learned. */
interface LabelColumn {
  readonly name: string;
  /** Its place among the columns of that name. */
  readonly occurrence: number;
  /** Each label of a column, with its number of rows. */
  labelsIn(column: Column): Map<string, number>;
  sort: LabelSort;
  holdsIds: boolean;
}

export interface PseudonymOptions {
  /** The ids of people have stand-ins already, which related tables share. */
  readonly keepsIds?: boolean;
}

/** Plain numbers, dates and times, which are most of the cells and hold no detail. */
const PLAIN_VALUE = /^(?:-?\d*\.?\d*|\d{1,4}[-./]\d\d?[-./]\d{1,4}(?:[T ]\d\d?:[-+\d:.Z]+)?)$/;

/**
 * Finds names, contact details, account numbers and user names inside labels, and gives each one stand-in for the whole
 * table. So six doctors stay six, and keep their ties to other columns.
 */
export async function learnPseudonyms(
  table: Table,
  schema: Schema,
  { keepsIds }: PseudonymOptions = {},
): Promise<Pseudonyms> {
  const sources: LabelColumn[] = [];
  for (const [index, column] of schema.columns.entries()) {
    const { name } = column;
    if (kindOf(column).replaced || column.kind === 'boolean' || schema.public?.includes(name)) continue;
    const occurrence = schema.columns.slice(0, index).filter((other) => other.name === name).length;
    sources.push({ name, occurrence, labelsIn: await labelReader(column), sort: 'other', holdsIds: false });
  }
  const real = labelsOf(table, sources);
  for (const { source, labels } of keepsIds ? [] : real)
    source.holdsIds = holdsPersonIds(source.name, [...labels.keys()]);
  const needsNames = real.some(({ source, labels }) => mayHoldNames(source.name, [...labels.keys()]));
  const lexicon = needsNames ? await Lexicon.load() : undefined;
  const detailsIn = (label: string, { sort, holdsIds }: LabelColumn): DetailSpan[] => {
    const id = holdsIds && personIdIn(label);
    return id ? [id] : withoutOverlaps([...findContacts(label), ...(lexicon ? findNames(label, sort, lexicon) : [])]);
  };

  // Names that are found in one column help to recognise them in others, which takes a second pass.
  for (let pass = 0; lexicon && pass < 2; pass++) {
    const words = real.flatMap(({ source, labels }) => {
      const texts = [...labels.keys()];
      source.sort = sortOfLabels(source.name, texts, lexicon);
      return texts.flatMap((label) =>
        realSpans(label, detailsIn(label, source)).flatMap((span) => (span.type === 'name' ? textOf(label, span) : [])),
      );
    });
    if (words.length === 0) break;
    for (const word of words) lexicon.remember(word);
  }

  const spansIn = (columns: ReturnType<typeof labelsOf>) =>
    columns.map(({ source, column, labels }) => {
      const all = [...labels].map(([label, rows]) => ({ label, rows, spans: detailsIn(label, source) }));
      return { column, detailed: all.filter(({ spans }) => spans.length > 0) };
    });
  const realDetails = spansIn(real);
  const standIns = new StandIns(
    table,
    realDetails.flatMap(({ detailed }) => detailed),
    lexicon,
  );
  function detailsOf(columns: typeof realDetails) {
    const found = columns.map(({ column, detailed }) => ({ column, detailed: standIns.toReplace(detailed) }));
    standIns.assign(found.flatMap(({ detailed }) => detailed));
    return found.filter(({ detailed }) => detailed.length > 0);
  }

  const texts = schema.columns.filter(isLearnedText).map(({ name }) => name);
  return {
    columns: detailsOf(realDetails).map(({ column }) => column.name),
    apply(other) {
      const found = detailsOf(other === table ? realDetails : spansIn(labelsOf(other, sources)));
      if (found.length === 0) return other;
      const fillText = standIns.textFiller();
      const columns = other.columns.map((column) => {
        // Once the labels have stand-ins, nothing else would show that these words of a text are names.
        if (texts.includes(column.name)) return rewrite(column, fillText);
        const detailed = found.find((candidate) => candidate.column === column)?.detailed;
        const filled = new Map(detailed?.map((each) => [each.label, standIns.fill(each)]));
        return detailed ? rewrite(column, (label) => filled.get(label) ?? label) : column;
      });
      return new Table(columns, other.layout);
    },
  };
}

function labelsOf(table: Table, sources: readonly LabelColumn[]) {
  return sources.flatMap((source) => {
    const column = table.columns.filter(({ name }) => name === source.name)[source.occurrence];
    return column ? [{ source, column, labels: source.labelsIn(column) }] : [];
  });
}

async function labelReader(schema: ColumnSchema): Promise<LabelColumn['labelsIn']> {
  const codec = kindOf(schema).ordered ? await codecFor(schema) : undefined;
  const mayHoldIds = !codec && mayHoldPersonIds(schema.name);
  return (column) => {
    const labels = new Map<string, number>();
    if (!mayHoldIds && !['text', 'string'].includes(column.storage.type)) return labels;
    const entries = entriesOf(column);
    countCodes(column.codes, entries.length).forEach((rows, entry) => {
      const label = rows > 0 && entries.at(entry);
      if (label && !(codec && PLAIN_VALUE.test(label))) labels.set(label, rows + (labels.get(label) ?? 0));
    });
    if (!codec || labels.size === 0) return labels;
    const cells = [...labels.keys()];
    const feature = codec.parse({
      name: column.name,
      storage: column.storage,
      entries: cells,
      codes: indices(cells.length),
    });
    const words = new Set(feature?.kind === 'number' ? feature.words?.labels : []);
    return new Map([...labels].filter(([label]) => words.has(label)));
  };
}

function rewrite(column: Column, replace: (cell: string) => string): Column {
  const entries = entriesOf(column);
  const used = countCodes(column.codes, entries.length);
  // An entry that no row uses was not searched, so it is not carried over.
  const cells = Array.from(used, (rows, entry) => {
    const cell = rows > 0 ? (entries.at(entry) ?? null) : null;
    return cell && replace(cell);
  });
  const { name, storage, codes, provenance } = column;
  return makeColumn({ name, storage: widened(storage), codes, ...(provenance && { provenance }) }, cells);
}

/** Stand-ins may not fit a type that was made just large enough for the real numbers. */
function widened(storage: Storage): Storage {
  const { bits, most, precision, scale } = withDefaults(storage);
  if (storage.type === 'decimal') return { ...storage, precision: Math.max(precision, scale + NUMBER_DIGITS) };
  return bits < 32 || most !== undefined ? { type: storage.type, bits: bits === 64 ? 64 : 32 } : storage;
}
