#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { InputError } from '../base/errors.js';
import * as audit from './commands/audit.js';
import * as compare from './commands/compare.js';
import * as evaluate from './commands/evaluate.js';
import * as fit from './commands/fit.js';
import * as impute from './commands/impute.js';
import * as inspect from './commands/inspect.js';
import * as sample from './commands/sample.js';
import * as synth from './commands/synth.js';
import * as ui from './commands/ui.js';
import { printable, withoutPasswords, writeOutput } from './run.js';

const USER_FAULT = 2;
/** EX_SOFTWARE. Node's own status for a crash is 1, which here means that a `--require` failed. */
const OUR_FAULT = 70;

const { version, description } = createRequire(import.meta.url)('../../package.json');
const program = new Command('synthloom')
  .description(description)
  .configureOutput({ writeOut: writeOutput, outputError: (text, write) => write(withoutPasswords(text)) })
  .version(version)
  .exitOverride();
for (const command of [synth, inspect, fit, sample, impute, evaluate, audit, compare, ui]) command.register(program);

// Progress and notes that cannot be shown must not end the work.
process.stderr.on('error', () => {});
process.on('uncaughtException', (error) => {
  console.error(error);
  process.exit(OUR_FAULT);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USER_FAULT;
  } else if (error instanceof InputError) {
    console.error(`error: ${printable(error.message)}`);
    process.exitCode = USER_FAULT;
  } else {
    throw error;
  }
}
