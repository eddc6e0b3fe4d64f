// The process that the Python package starts for each call. It reads one request and writes one reply.
import { constants } from 'node:os';
import { InputError } from '../base/errors.js';
import type { Progress, TaskOptions } from '../base/task.js';
import { CALLS } from './calls.js';
import { pythonMessage, snakeCase } from './spelling.js';
import { readRequest, send, sendReply } from './wire.js';

const MILLISECONDS_BETWEEN_UPDATES = 100;

// Unfinished files remove themselves on exit.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(name, () => process.exit(128 + constants.signals[name]));
}
// Python holds both pipes open until it has the reply, so it has gone.
process.stdin.on('end', () => process.exit());
process.stdout.on('error', () => process.exit());

const task: TaskOptions = {
  onProgress: throttled((progress) => send({ progress })),
  onNote: (note) => send({ note: pythonMessage(note) }),
};

try {
  const request = await readRequest(process.stdin);
  await sendReply(await CALLS[request.call]({ ...request, options: { ...request.options, ...task } }));
} catch (error) {
  if (error instanceof InputError) {
    const { code, message, option } = error;
    send({ error: { message: pythonMessage(message), code, option: option && snakeCase(option) } });
  } else {
    send({ crash: error instanceof Error ? error.stack : String(error) });
  }
}

function throttled(report: (progress: Progress) => void): (progress: Progress) => void {
  let last = { stage: '', time: 0 };
  return (progress) => {
    const { stage, done, total } = progress;
    const time = performance.now();
    if (stage === last.stage && done < total && time - last.time < MILLISECONDS_BETWEEN_UPDATES) return;
    last = { stage, time };
    report(progress);
  };
}
