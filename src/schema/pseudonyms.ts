import { createHash } from 'node:crypto';
import { countCodes, indices } from '../math/arrays.js';
import { mix32 } from '../math/random.js';
import { indexEntries } from '../table/distinct.js';
import { entriesOf, makeColumn } from '../table/entries.js';
import { type Column, Table } from '../table/table.js';
import { type DetailSpan, findContacts, replaceSpans, withoutOverlaps } from './details/find-details.js';
import { findNames } from './details/find-names.js';
import { Lexicon } from './details/lexicon.js';
import { type LabelSort, mayHoldNames, sortOfLabels } from './details/name-columns.js';
import { inCaseOf, isStandIn, standInFor } from './details/stand-ins.js';
import { codecFor, kindOf } from './kinds/index.js';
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
}

/** Plain numbers, dates and times, which are most of the cells and hold no detail. */
const PLAIN_VALUE = /^(?:-?\d*\.?\d*|\d{1,4}[-./]\d\d?[-./]\d{1,4}(?:[T ]\d\d?:[-+\d:.Z]+)?)$/;

/**
 * Finds names, contact details, account numbers and user names inside labels, and gives each one stand-in for the whole
 * table. So six doctors stay six, and keep their ties to other columns.
 */
export async function learnPseudonyms(table: Table, schema: Schema): Promise<Pseudonyms> {
  const sources: LabelColumn[] = [];
  for (const [index, column] of schema.columns.entries()) {
    const { name } = column;
    if (kindOf(column).replaced || column.kind === 'boolean' || schema.public?.includes(name)) continue;
    const occurrence = schema.columns.slice(0, index).filter((other) => other.name === name).length;
    sources.push({ name, occurrence, labelsIn: await labelReader(column), sort: 'other' });
  }
  const real = labelsOf(table, sources);
  const needsNames = real.some(({ source, labels }) => mayHoldNames(source.name, [...labels.keys()]));
  const lexicon = needsNames ? await Lexicon.load() : undefined;
  const detailsIn = (label: string, { sort }: LabelColumn) =>
    withoutOverlaps([...findContacts(label), ...(lexicon ? findNames(label, sort, lexicon) : [])]).filter(
      (span) => !isStandIn(textOf(label, span)),
    );

  // Names that are found in one column help to recognise them in others, which takes a second pass.
  for (let pass = 0; lexicon && pass < 2; pass++) {
    const words = real.flatMap(({ source, labels }) => {
      const texts = [...labels.keys()];
      source.sort = sortOfLabels(source.name, texts, lexicon);
      return texts.flatMap((label) =>
        detailsIn(label, source).flatMap((span) => (span.type === 'name' ? textOf(label, span) : [])),
      );
    });
    if (words.length === 0) break;
    for (const word of words) lexicon.remember(word);
  }

  const standIns = new StandIns(table);
  function detailsOf(columns: ReturnType<typeof labelsOf>) {
    const found = columns.map(({ source, column, labels }) => {
      const all = [...labels].map(([label, rows]) => ({ label, rows, spans: detailsIn(label, source) }));
      return { column, detailed: all.filter(({ spans }) => spans.length > 0) };
    });
    standIns.assign(found.flatMap(({ detailed }) => detailed));
    return found.filter(({ detailed }) => detailed.length > 0);
  }

  return {
    columns: detailsOf(real).map(({ column }) => column.name),
    apply(other) {
      const found = detailsOf(other === table ? real : labelsOf(other, sources));
      if (found.length === 0) return other;
      const columns = other.columns.map((column) => {
        const detailed = found.find((candidate) => candidate.column === column)?.detailed;
        return detailed ? rewrite(column, new Map(detailed.map((each) => [each.label, standIns.fill(each)]))) : column;
      });
      return new Table(columns, other.layout);
    },
  };
}

interface DetailedLabel {
  readonly label: string;
  readonly rows: number;
  readonly spans: readonly DetailSpan[];
}

/** Which stand-in each detail has. */
class StandIns {
  private readonly numbers = new Map<string, number>();
  private readonly counts = new Map<DetailSpan['type'], number>();
  private secret?: string;

  constructor(private readonly real: Table) {}

  /**
   * Numbers new details by their rows, most first, which the synthetic table shows anyway. Ties go by a hash that is keyed
   * with the whole real table, so that a list of the real names does not tell which is behind a stand-in.
   */
  assign(labels: readonly DetailedLabel[]): void {
    const fresh = new Map<string, { type: DetailSpan['type']; rows: number }>();
    for (const { label, rows, spans } of labels) {
      for (const span of spans) {
        const key = keyOf(label, span);
        if (!this.numbers.has(key)) fresh.set(key, { type: span.type, rows: rows + (fresh.get(key)?.rows ?? 0) });
      }
    }
    if (fresh.size === 0) return;
    this.secret ??= secretOf(this.real);
    const ranked = [...fresh]
      .map(([key, detail]) => ({
        key,
        ...detail,
        tie: createHash('sha256')
          .update(this.secret + key)
          .digest('hex'),
      }))
      .sort((a, b) => b.rows - a.rows || (a.tie < b.tie ? -1 : 1));
    for (const { key, type } of ranked) {
      const count = this.counts.get(type) ?? 0;
      this.numbers.set(key, count);
      this.counts.set(type, count + 1);
    }
  }

  fill({ label, spans }: DetailedLabel): string {
    return replaceSpans(label, spans, (span) => {
      const detail = textOf(label, span);
      const standIn = standInFor(span.type, detail, this.numbers.get(keyOf(label, span)) ?? 0);
      if (span.type !== 'name') return standIn;
      return inCaseOf(detail, standIn);
    });
  }
}

function textOf(label: string, { start, end }: DetailSpan): string {
  return label.slice(start, end);
}

function keyOf(label: string, span: DetailSpan): string {
  return `${span.type} ${textOf(label, span).normalize('NFC').toLowerCase()}`;
}

/** Depends on every cell, and not on the order of rows or columns. */
function secretOf(table: Table): string {
  const totals = table.columns.map((column) => {
    const { hashes } = indexEntries(entriesOf(column));
    return column.codes.reduce((total, code) => (total + mix32(~hashes[code])) >>> 0, 0);
  });
  return totals.sort().join();
}

function labelsOf(table: Table, sources: readonly LabelColumn[]) {
  return sources.flatMap((source) => {
    const column = table.columns.filter(({ name }) => name === source.name)[source.occurrence];
    return column ? [{ source, column, labels: source.labelsIn(column) }] : [];
  });
}

async function labelReader(schema: ColumnSchema): Promise<LabelColumn['labelsIn']> {
  const codec = kindOf(schema).ordered ? await codecFor(schema) : undefined;
  return (column) => {
    const labels = new Map<string, number>();
    if (!['text', 'string'].includes(column.storage.type)) return labels;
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

function rewrite(column: Column, replacements: ReadonlyMap<string, string>): Column {
  const entries = entriesOf(column);
  const used = countCodes(column.codes, entries.length);
  // An entry that no row uses was not searched, so it is not carried over.
  const cells = Array.from(used, (rows, entry) => {
    const cell = rows > 0 ? (entries.at(entry) ?? null) : null;
    return (cell && replacements.get(cell)) ?? cell;
  });
  const { name, storage, codes, provenance } = column;
  return makeColumn({ name, storage, codes, ...(provenance && { provenance }) }, cells);
}
