import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../base/errors.js';
import type { WorkerReply, WorkerSetup } from './block-pool.js';
import { type BlockSource, blockSource } from './blocks.js';

const port = parentPort as MessagePort;
const { contents, options } = workerData as WorkerSetup;
let source: BlockSource | undefined;

for await (const [index] of on(port, 'message')) {
  if (index === null) break;
  port.postMessage(await replyFor(index));
}
await source?.release();

async function replyFor(index: number): Promise<WorkerReply> {
  try {
    // Opened here, so that a runtime that fails to load is reported like any other `InputError`.
    source ??= await blockSource(contents, options, true);
    return { columns: (await source.block(index)).columns };
  } catch (error) {
    if (error instanceof InputError) return { code: error.code, message: error.message };
    throw error;
  }
}
