import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../base/errors.js';
import type { SampleOptions } from '../sampling/sample.js';
import { commaList, nonNegativeNumber, repeated, wholeNumber } from './options.js';

export interface SampleFlags {
  readonly output: string;
  readonly rows?: number;
  readonly where?: string[];
  readonly balance?: string;
  readonly shares?: Record<string, number>;
  readonly guidance?: number;
  readonly independent?: boolean;
  readonly shard?: SampleOptions['shard'];
}

/** The options that `sample` and `synth` share. */
export function withSampleOptions(command: Command): Command {
  return command
    .option('-o, --output <file>', 'where the rows go; the extension sets the format', '-')
    .option('-n, --rows <count>', 'how many rows (default: as many as the real table)', wholeNumber(1))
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
}

export function sampleOptions({
  rows,
  where,
  balance,
  shares,
  guidance,
  independent,
  shard,
}: SampleFlags): SampleOptions {
  if (shares && balance === undefined) throw new InputError('option', '--shares needs --balance to name the column.');
  return {
    rows,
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
