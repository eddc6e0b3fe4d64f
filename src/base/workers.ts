import { Worker } from 'node:worker_threads';

/** Starts a module, named by its path in `src/`. It is always the built one, since a worker cannot load TypeScript. */
export function startWorker(module: string, workerData: unknown): Worker {
  return new Worker(new URL(`../../dist/${module}.js`, import.meta.url), {
    workerData,
    execArgv: [],
    // Workers make large arrays, which are freed only when the few small objects beside them fill this.
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
}
