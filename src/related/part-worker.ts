import { workerData } from 'node:worker_threads';
import { serve } from '../base/worker-pool.js';
import type { RelatedContents } from './contents.js';
import { type PartOptions, type PartSource, partSource } from './draw/part-source.js';

const { contents, options } = workerData as { contents: RelatedContents; options: PartOptions };
const notes: string[] = [];
let source: PartSource | undefined;

await serve(async (index) => {
  source ??= await partSource(contents, { ...options, onNote: (note) => notes.push(note) });
  return { part: await source.part(index), notes: notes.splice(0) };
});
await source?.release();
