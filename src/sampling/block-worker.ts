import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../base/errors.js';
import type { WorkerReply, WorkerSetup } from './block-pool.js';
import { blockSource } from './blocks.js';

const port = parentPort as MessagePort;
const { contents, options } = workerData as WorkerSetup;
const source = await blockSource(contents, options);

for await (const [index] of on(port, 'message')) {
  if (index === null) break;
  const reply: WorkerReply = await source.block(index).catch((error) => {
    if (error instanceof InputError) return { refusal: error.message };
    throw error;
  });
  port.postMessage(reply);
}
await source.release();
