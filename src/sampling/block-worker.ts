import { workerData } from 'node:worker_threads';
import { serve } from '../base/worker-pool.js';
import type { WorkerSetup } from './block-pool.js';
import { type BlockSource, blockSource } from './blocks.js';

const { contents, options } = workerData as WorkerSetup;
let source: BlockSource | undefined;

await serve(async (index) => {
  // Opened here, so that a runtime that fails to load is reported like any other `InputError`.
  source ??= await blockSource(contents, options, true);
  return (await source.block(index)).columns;
});
await source?.release();
