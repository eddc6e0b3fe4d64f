import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../base/errors.js';
import type { SampleOptions } from '../sampling/sample.js';
import { commaList, nonNegativeNumber, positiveNumber, repeated, wholeNumber, withFormatOption } from './options.js';

export interface SampleFlags {
  readonly output: string;
  readonly format?: string;
  readonly rows?: number;
  readonly scale?: number;
  readonly where?: string[];
  readonly balance?: string;
  readonly shares?: Record<string, number>;
  readonly guidance?: number;
  readonly independent?: boolean;
  readonly shard?: SampleOptions['shard'];
}

/** The options that `sample` and `synth` share. */
export function withSampleOptions(command: Command): Command {
  command
    .option('-o, --output <place>', 'a file, whose extension sets the format, a folder or a database', '-')
    .option(
      '-n, --rows <count>',
      'how many rows, or subjects of related tables (default: as many as are real)',
      wholeNumber(1),
    )
    .option('--scale <factor>', 'make related tables this many times as large', positiveNumber)
    .option('--where <condition>', "a condition that every row meets, such as 'age>=65'; may be repeated", repeated)
    .option('--balance <column>', "give the column's classes equal shares")
    .option('--shares <list>', "other shares for --balance, such as 'yes=30,no=70'", shares)
    .option(
      '--guidance <weight>',
      'follow the conditions more sharply than real rows do (default: 0)',
      nonNegativeNumber,
    )
    .option('--independent', 'draw each row on its own, without evening out counts')
    .option('--shard <i/n>', 'give only part i of n; needs --seed', shard);
  return withFormatOption(command);
}

export function sampleOptions({
  rows,
  scale,
  where,
  balance,
  shares,
  guidance,
  independent,
  shard,
}: SampleFlags): SampleOptions & { scale?: number } {
  if (shares && balance === undefined) throw new InputError('option', '--shares needs --balance to name the column.');
  return {
    rows,
    scale,
    where,
    guidance,
    independent,
    shard,
    balance: balance === undefined ? undefined : { column: balance, shares },
  };
}

function shares(text: string): Record<string, number> {
  return Object.fromEntries(
    commaList(text).map((item) => {
      const [, label, share] = /^(.+)[=:]([^=:]+?)%?$/.exec(item) ?? [];
      if (label === undefined) throw new InvalidArgumentError("It must look like 'yes=30,no=70'.");
      return [label, nonNegativeNumber(share)];
    }),
  );
}

function shard(text: string): SampleOptions['shard'] {
  const [index, count] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('It must look like 3/8, with parts counted from 1.');
}
