// The process of one job. It gets its input as a message, and sends progress and then a result or a failure.
import { once } from 'node:events';
import { dirname, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { InputError } from '../../base/errors.js';
import type { Outputs } from '../protocol.js';
import type { JobKind } from '../requests.js';
import { Forecast } from './forecast.js';
import type { JobInput, JobMessage } from './job.js';
import { failureOf, plainly } from './wording.js';

const JOBS: { [Kind in JobKind]: () => Promise<(job: never) => Promise<Outputs[Kind]>> } = {
  inspect: async () => (await import('./understand.js')).understand,
  synth: async () => (await import('./synth.js')).synthesise,
  inspectOriginal: async () => (await import('./understand.js')).understand,
  evaluate: async () => (await import('./evaluate.js')).check,
  open: async () => (await import('./model.js')).summarise,
  sample: async () => (await import('./model.js')).sample,
  impute: async () => (await import('./model.js')).impute,
};

// A job must not outlive a server that has crashed.
process.on('disconnect', () => process.exit());

// Until its job comes, the process loads what any job may need.
const arrival = once(process, 'message');
for (const load of Object.values(JOBS)) if (!(await Promise.race([arrival, setImmediate()]))) await load();
const [{ folder, ...input }] = (await arrival) as [JobInput & { folder: string }];
process.chdir(folder);
// Whatever a library leaves among temporary files is then removed with the rest.
Object.assign(process.env, { TMPDIR: folder, TEMP: folder, TMP: folder });

const send = (message: JobMessage) => new Promise((resolve) => process.send?.(message, resolve));
/** Messages name files by their paths, and the user knows them by their names. */
const withoutFolders = (text: string) =>
  Object.values(input.files).reduce((rest, { path }) => rest.replaceAll(dirname(path) + sep, ''), text);

const notes = new Set<string>();
const forecast = new Forecast((progress) => send({ progress }));
const task = {
  threads: input.settings.threads,
  onProgress: forecast.update.bind(forecast),
  onNote: (note: string) => notes.add(plainly(withoutFolders(note))),
};
try {
  const run = await JOBS[input.kind]();
  await send({ output: await run({ ...input, task, forecast } as never), notes: [...notes] });
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  await send({ failure: failureOf(error, withoutFolders(error.message)) });
}
process.exit();
