import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { wholeNumber } from '../options.js';
import { runTask } from '../run.js';

interface Flags {
  readonly port?: number;
  readonly open: boolean;
  readonly threads?: number;
  readonly languageModel?: string;
}

const HIGHEST_PORT = 65_535;

export function register(program: Command): void {
  program
    .command('ui')
    .description('do it all in a web page, served from this computer alone')
    .option('--port <number>', 'port to listen on (default: a free one)', port)
    .option('--no-open', 'print the address, and do not start a browser')
    .option('--language-model <folder>', 'pretrained GPT-2 weights, for learned text')
    .option('--threads <count>', 'processor cores to use (default: all)', wholeNumber(1))
    .action((flags: Flags) =>
      runTask(flags, async (task, print) => {
        const { servePage } = await import('../../web/server.js');
        const settings = { threads: flags.threads, languageModel: flags.languageModel && resolve(flags.languageModel) };
        const { url, ticketUrl, closed } = await servePage(flags.port ?? 0, settings);
        print(`Synthloom is ready at ${url}`);
        task.onNote?.('Keep this window open while you work. Ctrl-C stops it, and erases its copies of your files.');
        if (flags.open) {
          const { default: open } = await import('open');
          open(ticketUrl).catch(() => task.onNote?.('No browser could be started. Open the address above in one.'));
        }
        await closed;
      }),
    );
}

function port(text: string): number {
  if (wholeNumber(0)(text) <= HIGHEST_PORT) return wholeNumber(0)(text);
  throw new InvalidArgumentError(`It must be ${HIGHEST_PORT} at most.`);
}
