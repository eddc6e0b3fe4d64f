import { percentOfRows, type Withheld } from '../model/withheld.js';
import type { LossCurve } from '../nn/train.js';
import type { Ledger } from '../privacy/ledger.js';
import { guaranteeOf } from '../privacy/ledger.js';
import { describeRule } from '../rules/describe.js';
import { describeKeys } from '../schema/people/choose-people.js';
import { keysOf } from '../schema/people/people.js';
import type { Rule } from '../schema/rule.js';
import type { Schema } from '../schema/schema.js';
import type { TextSummary } from '../text/contents.js';
import { type DatabaseInspection, formatDatabaseInspection } from './database-inspection.js';
import { aligned, paragraphs, wrapped } from './layout.js';
import { textSentences } from './text-columns.js';

export interface Inspection {
  readonly rows: number;
  /** Can be edited, and passed to `fit`. */
  readonly schema: Schema;
  readonly withheld: readonly Withheld[];
}

export interface ModelInspection extends Inspection {
  readonly model: string;
  readonly keepRare: boolean;
  readonly lossCurve: LossCurve;
  /** Present where a text column was to be learned. */
  readonly texts?: readonly TextSummary[];
  /** These three are present where the model is differentially private. */
  readonly epsilon?: number;
  readonly delta?: number;
  readonly ledger?: Ledger;
}

const CURVE_POINTS = 10;
const SHOWN_RULES = 12;
const RULE_HEADINGS: Readonly<Record<Rule['kind'], string>> = {
  unique: 'Keys',
  sum: 'Formulas',
  product: 'Formulas',
  function: 'Formulas',
  elapsed: 'Formulas',
  lookup: 'Look-ups',
  bands: 'Look-ups',
  oneHot: 'One-hot groups',
  order: 'Orders',
  empty: 'Empty cells',
  different: 'Combinations that never occur',
  never: 'Combinations that never occur',
  step: 'Steps',
  copy: 'Copies',
};

export function formatInspection(inspection: Inspection | ModelInspection | DatabaseInspection): string {
  if ('tables' in inspection) return formatDatabaseInspection(inspection);
  const { rows, schema, withheld } = inspection;
  const ledger = 'model' in inspection ? inspection.ledger : undefined;
  const size = `${ledger ? 'about ' : ''}${rows.toLocaleString('en')} rows and ${schema.columns.length} columns`;
  const what = { category: 'hold a rare category', number: 'hold a rare or extreme number, which is smoothed' };
  return paragraphs(
    ['model' in inspection ? `A ${inspection.model} model of ${size}.` : `A table of ${size}.`],
    aligned(
      [['Column', 'Kind', 'Why'], ...schema.columns.map(({ name, kind, reason }) => [name, kind, reason ?? ''])],
      [0, 1, 2],
    ),
    keysOf(schema).length > 0 ? [`Rows with the same ${describeKeys(schema)} are one person's.`] : [],
    section(
      'Text',
      textSentences(schema, 'model' in inspection ? inspection.texts : undefined).flatMap((line) => wrapped('', line)),
    ),
    section('Rules', ruleLines(schema.rules)),
    section(
      'Withheld',
      withheld.map(({ feature, kind, share }) => `${feature}: ${percentOfRows(share)} ${what[kind]}`),
    ),
    'model' in inspection && inspection.keepRare ? ['It was fitted with --keep-rare, and so holds rare values.'] : [],
    'model' in inspection ? section('Loss', curveLines(inspection.lossCurve)) : [],
    ledger ? section('Privacy', ledgerLines(ledger, schema.entity)) : [],
  );
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [title, ...lines.map((line) => `  ${line}`)];
}

/** The rules under a heading for each sort. A long group shows its first rules, which are the clearest. */
function ruleLines(rules: readonly Rule[]): string[] {
  return [...new Set(Object.values(RULE_HEADINGS))].flatMap((heading) => {
    const lines = rules.filter(({ kind }) => RULE_HEADINGS[kind] === heading).map(describeRule);
    const hidden = lines.length - SHOWN_RULES;
    if (hidden <= 1) return section(heading, lines);
    return section(heading, [
      ...lines.slice(0, SHOWN_RULES),
      `and ${hidden} more, which --json and a saved schema list`,
    ]);
  });
}

function ledgerLines(ledger: Ledger, entity: string | undefined): string[] {
  const rounded = (value: number) => String(Number(value.toPrecision(3)));
  const rows = ledger.entries.map(({ purpose, times, rate, deviation, share }) => [
    purpose,
    String(times),
    `${rounded(100 * rate)}%`,
    rounded(deviation),
    `${(100 * share).toFixed(1)}%`,
  ]);
  return [
    guaranteeOf(ledger, entity),
    `Taken as public: ${ledger.takenAsPublic.join('; ')}.`,
    ...aligned([['Spent on', 'Releases', 'People in each', 'Noise', 'Budget'], ...rows], [0]),
  ];
}

function curveLines(curve: LossCurve): string[] {
  if (curve.length === 0) return [];
  const stride = Math.ceil(curve.length / CURVE_POINTS);
  const shown = curve.filter((_, index) => (curve.length - 1 - index) % stride === 0);
  const rows = shown.map(({ step, loss, heldOut }) => [String(step), loss.toFixed(4), heldOut?.toFixed(4) ?? '']);
  return aligned([['Step', 'Training', 'Held out'], ...rows], []);
}
