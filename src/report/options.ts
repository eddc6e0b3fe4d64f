import { z } from 'zod';
import { checkOptions, type OptionRules } from '../base/options.js';
import { withoutPassword } from '../io/sql/location.js';

/** What a result does not know about itself. A page lists these details; the terminal shows only `label`. */
export interface ReportOptions {
  /** A warning that goes above everything else. */
  readonly label?: string;
  /** The tables' files. They are shown without their folders. */
  readonly files?: { readonly real?: string; readonly synthetic?: string; readonly holdout?: string };
  /** The generator's name. */
  readonly model?: string;
  /** The options of the run as the library spells them, such as `{ seed: 1, keepRare: true }`. They are shown as flags. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Shown as a day in UTC. There is no default, so that the same call always gives the same page. */
  readonly date?: Date;
}

const REPORT_RULES: OptionRules<ReportOptions> = {
  label: z.string(),
  files: z.strictObject({ real: z.string(), synthetic: z.string(), holdout: z.string() }).partial(),
  model: z.string(),
  settings: z.record(z.string(), z.unknown()),
  date: z.date(),
};

/** Flags that change no figure, or that `files` and `model` already give. A query may quote real cells. */
const UNLISTED_FLAGS =
  'output report save scores checkpoint languageModel json quiet threads holdout model query'.split(' ');

export function checkReportOptions(options: ReportOptions): void {
  checkOptions(options, REPORT_RULES);
}

/** The details of a command's run, from its parsed flags. It is dated today, unless SOURCE_DATE_EPOCH fixes the day. */
export function describeRun(files: ReportOptions['files'], flags: object, model?: string): ReportOptions {
  const epoch = process.env.SOURCE_DATE_EPOCH ?? '';
  const shown = <Value>(entries: [string, Value][]) =>
    Object.fromEntries(
      entries.map(([key, value]) => [key, typeof value === 'string' ? withoutPassword(value) : value]),
    );
  return {
    files: shown(Object.entries(files ?? {})),
    model,
    settings: shown(Object.entries(flags).filter(([flag]) => !UNLISTED_FLAGS.includes(flag))),
    date: /^\d{1,11}$/.test(epoch) ? new Date(1000 * Number(epoch)) : new Date(),
  };
}
