import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { SAVED_MODEL } from '../support/cli.js';

test('a worker refuses to load the runtime unless the main thread has turned its telemetry off', async () => {
  const library = new URL('../../dist/index.js', import.meta.url).href;
  const script = `import(${JSON.stringify(library)})
    .then(({ loadModel }) => loadModel(${JSON.stringify(SAVED_MODEL)}))
    .then((model) => model.sample({ rows: 1 }))`;
  // Should the guard ever fail, the real environment still keeps the runtime quiet.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const [error] = await once(new Worker(script, { eval: true, env: {} }), 'error');
  expect(error.message).toMatch(/Import 'synthloom' on the main thread/);
});
