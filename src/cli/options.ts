import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Device } from '../base/task.js';

/** What `withCommonOptions` adds. */
export interface CommonFlags {
  readonly seed?: number;
  readonly threads?: number;
  readonly device?: Device;
  readonly quiet?: boolean;
}

/** What `withReadOptions` adds. */
export interface ReadFlags {
  readonly encoding?: string;
  readonly delimiter?: string;
  readonly sheet?: string;
  readonly table?: string;
  readonly query?: string;
  readonly header?: boolean;
}

/** What `withRelatedOptions` adds. */
export interface RelatedFlags {
  readonly tables?: string[];
  readonly subject?: string;
  readonly keep?: string[];
}

/** What `withSchemaOptions` adds. */
export interface SchemaFlags {
  /** A path: see `readSchema`. */
  readonly schema?: string;
  readonly entity?: string;
  readonly public?: string[];
  readonly drop?: string[];
}

export function withCommonOptions(command: Command): Command {
  return command
    .option('--seed <number>', 'make the result repeatable', wholeNumber(0))
    .option('--threads <count>', 'processor cores to use (default: all)', wholeNumber(1))
    .addOption(new Option('--device <name>', 'where networks run (default: cpu)').choices(['cpu', 'webgpu']))
    .option('-q, --quiet', 'print no progress and no notes');
}

export function withReadOptions(command: Command): Command {
  return command
    .option('--encoding <name>', 'text encoding of the input, such as windows-1252 or gbk')
    .option('--delimiter <character>', 'cell separator of a CSV input, where it is not found rightly')
    .option('--sheet <name>', 'sheet of an Excel input')
    .option('--table <name>', 'one table of a database or a folder, and its name in a database that is written')
    .option('--query <sql>', 'a SELECT whose result is the input')
    .option('--header', 'the input has a row of column names, where that is not found rightly')
    .option('--no-header', 'the input starts with data');
}

export function withRelatedOptions(command: Command): Command {
  return command
    .option('--tables <a,b>', 'read only these of several tables', commaList)
    .option('--subject <table>', "of several tables, the one whose rows are the people, or else the people's id column")
    .option('--keep <table>', 'of several tables, one to copy whole; may be repeated', repeated);
}

export function withFormatOption(command: Command): Command {
  return command.option('--format <extension>', "of the files in an output folder (default: the input's, or csv)");
}

export function withSchemaOptions(command: Command): Command {
  return command
    .option('--schema <file>', 'JSON file that overrides how columns are understood')
    .option('--entity <column>', 'column that says whose row each row is')
    .option(
      '--public <column>',
      'column whose values name things, not people, and may be released; may be repeated',
      repeated,
    )
    .option('--drop <column>', 'column to leave out; may be repeated', repeated);
}

export function withTextOption(command: Command): Command {
  return command.option(
    '--learn-text <column>',
    'text column to learn and write, in place of filler; may be repeated',
    repeated,
  );
}

/** Takes `10000`, `10_000`, `10,000` and `1e4`. */
export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    const value = toNumber(/^\d{1,3}([,_]\d{3})+$/.test(text) ? text.replace(/[,_]/g, '') : text);
    if (Number.isSafeInteger(value) && value >= least) return value;
    throw new InvalidArgumentError(`It must be a whole number of at least ${least}.`);
  };
}

export function positiveNumber(text: string): number {
  if (toNumber(text) > 0) return toNumber(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

export function nonNegativeNumber(text: string): number {
  if (toNumber(text) >= 0) return toNumber(text);
  throw new InvalidArgumentError('It must be a number of 0 or more.');
}

/** For an option that may be given several times. */
export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

export function commaList(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

/** Adds one `key=value` to the earlier ones. A value is JSON where it can be, and otherwise text. */
export function setting(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError('It must look like key=value.');
  try {
    return { ...earlier, [key.trim()]: Number.isNaN(toNumber(value)) ? JSON.parse(value) : toNumber(value) };
  } catch {
    return { ...earlier, [key.trim()]: value };
  }
}

function toNumber(text: string): number {
  return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : Number.NaN;
}
