import { createHash } from 'node:crypto';
import { mix32 } from '../../math/random.js';
import { indexEntries } from '../../table/distinct.js';
import { entriesOf } from '../../table/entries.js';
import type { Table } from '../../table/table.js';
import { isUnspaced } from '../prose/words.js';
import { type DetailSpan, replaceSpans } from './find-details.js';
import { isInventedSurname, isStandInGivenName, type Sex } from './invented-names.js';
import type { Lexicon } from './lexicon.js';
import { isCapitalised } from './name-words.js';
import { inCaseOf, isStandIn, standInFor } from './stand-ins.js';

export interface DetailedLabel {
  readonly label: string;
  readonly rows: number;
  readonly spans: readonly DetailSpan[];
}

/** A detail that has no stand-in yet. */
interface NewDetail {
  readonly type: DetailSpan['type'];
  readonly text: string;
  readonly rows: number;
  /** Wherever it stands, it is the given name before a surname. */
  readonly isGivenName: boolean;
}

/** Which stand-in each detail has. */
export class StandIns {
  private readonly standIns = new Map<string, string>();
  private readonly counts = new Map<string, number>();
  /** The names and numbers in the real table, which no stand-in may equal. */
  private readonly realKeys: ReadonlySet<string>;
  private secret?: string;

  constructor(
    private readonly real: Table,
    labels: readonly DetailedLabel[],
    private readonly lexicon?: Lexicon,
  ) {
    this.realKeys = realKeysOf(labels, 'name').union(realKeysOf(labels, 'number'));
  }

  /** The labels with the details that are no stand-ins already. */
  toReplace(labels: readonly DetailedLabel[]): DetailedLabel[] {
    return labels.flatMap(({ label, rows, spans: all }) => {
      const real = realSpans(label, all);
      const spans = all.filter((span) => real.includes(span) || this.realKeys.has(keyOf(label, span)));
      return spans.length > 0 ? [{ label, rows, spans }] : [];
    });
  }

  /**
   * Numbers new details by their rows, most first, which the synthetic table shows anyway. Ties go by a hash that is keyed
   * with the whole real table, so that a list of the real names does not tell which is behind a stand-in.
   */
  assign(labels: readonly DetailedLabel[]): void {
    const fresh = new Map<string, NewDetail>();
    for (const { label, rows, spans } of labels) {
      for (const [place, span] of spans.entries()) {
        const key = keyOf(label, span);
        if (this.standIns.has(key)) continue;
        const { rows: before = 0, isGivenName = true } = fresh.get(key) ?? {};
        const detail = { type: span.type, text: textOf(label, span), rows: before + rows };
        fresh.set(key, { ...detail, isGivenName: isGivenName && this.isGivenName(label, spans, place) });
      }
    }
    if (fresh.size === 0) return;
    this.secret ??= secretOf(this.real);
    const tieOf = (key: string) => createHash('sha256').update(`${this.secret}${key}`).digest('hex');
    const ranked = [...fresh]
      .map(([key, detail]) => ({ key, detail, tie: tieOf(key) }))
      .sort((a, b) => b.detail.rows - a.detail.rows || (a.tie < b.tie ? -1 : 1));
    for (const { key, detail, tie } of ranked) {
      const sex = detail.isGivenName
        ? (this.lexicon?.sexOf(detail.text) ?? (tie < '8' ? 'female' : 'male'))
        : undefined;
      this.standIns.set(key, this.next(detail, sex));
    }
  }

  fill({ label, spans }: DetailedLabel): string {
    return replaceSpans(label, spans, (span) => {
      const standIn = this.standIns.get(keyOf(label, span)) ?? '';
      return span.type === 'name' ? inCaseOf(textOf(label, span), standIn) : standIn;
    });
  }

  /** Makes the function that puts the stand-ins of names into free text, wherever it has those names. */
  textFiller(): (text: string) => string {
    const names = [...this.standIns.keys()]
      .flatMap((key) => /^name (.{2,})/.exec(key)?.[1] ?? [])
      .filter((name) => (name.length > 2 || isUnspaced(name)) && !this.lexicon?.isEveryday(name))
      .sort((a, b) => b.length - a.length)
      .map((name) => (isUnspaced(name) ? RegExp.escape(name) : `(?<!\\p{L})${RegExp.escape(name)}(?!\\p{L})`));
    if (names.length === 0) return (text) => text;
    const pattern = new RegExp(names.join('|'), 'giu');
    return (label) => {
      const found = [...label.matchAll(pattern)].filter(([name]) => isCapitalised(name) || !isCapitalised(label));
      const spans = found.map(({ 0: { length }, index }) => ({
        type: 'name' as const,
        start: index,
        end: index + length,
      }));
      return this.fill({ label, spans, rows: 1 });
    };
  }

  /** Once the given names are used up, surnames serve for them. */
  private next(detail: NewDetail, sex?: Sex): string {
    for (const series = sex ?? detail.type; ;) {
      const index = this.counts.get(series) ?? 0;
      this.counts.set(series, index + 1);
      const standIn = standInFor(detail.type, detail.text, index, sex);
      if (standIn === undefined) return this.next(detail);
      if (!this.realKeys.has(`${detail.type} ${standIn.toLowerCase()}`)) return standIn;
    }
  }

  /** In `Ann Lee` and in `Lee, Ann`, and in `Lee Ann` if the lists say so. Exactly one of two words is the given name. */
  private isGivenName(label: string, spans: readonly DetailSpan[], place: number): boolean {
    const isJoined = (first: number) =>
      spans[first]?.type === 'name' &&
      spans[first + 1]?.type === 'name' &&
      /^(?:,? |[._]|\. )$/.test(label.slice(spans[first].end, spans[first + 1].start));
    let [first, last] = [place, place];
    while (isJoined(first - 1)) first--;
    while (isJoined(last)) last++;
    if (first === last) return false;
    const [startsGiven, endsGiven] = [first, last].map((end) => this.lexicon?.isGivenName(textOf(label, spans[end])));
    const isSurnameFirst = label[spans[first].end] === ',' || (endsGiven && !startsGiven);
    return place !== (isSurnameFirst ? first : last);
  }
}

/** Among real details, one that looks like a stand-in is real too. */
function realKeysOf(labels: readonly DetailedLabel[], type: DetailSpan['type']): Set<string> {
  const keysIn = (spansOf: (label: DetailedLabel) => readonly DetailSpan[]) =>
    new Set(
      labels.flatMap((one) => spansOf(one).flatMap((span) => (span.type === type ? keyOf(one.label, span) : []))),
    );
  const all = keysIn(({ spans }) => spans);
  const plainlyReal = keysIn(({ label, spans }) => realSpans(label, spans));
  return 2 * plainlyReal.size >= all.size ? all : plainlyReal;
}

/** The spans that are no stand-ins by their look. */
export function realSpans(label: string, spans: readonly DetailSpan[]): DetailSpan[] {
  const hasInventedSurname = spans.some((span) => isInventedSurname(textOf(label, span)));
  return spans.filter((span) => {
    const text = textOf(label, span);
    return !isStandIn(text, span.type) && !(hasInventedSurname && isStandInGivenName(text));
  });
}

export function textOf(label: string, { start, end }: DetailSpan): string {
  return label.slice(start, end);
}

function keyOf(label: string, span: DetailSpan): string {
  return `${span.type} ${textOf(label, span).normalize('NFC').toLowerCase()}`;
}

/** Depends on every cell, and not on the order of rows or columns. */
export function secretOf(table: Table): string {
  const totals = table.columns.map((column) => {
    const { hashes } = indexEntries(entriesOf(column));
    return column.codes.reduce((total, code) => (total + mix32(~hashes[code])) >>> 0, 0);
  });
  return totals.sort().join();
}
