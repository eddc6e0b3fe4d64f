import { globSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const TESTS = 'test/**/*.test.ts';
/** CI runs these too. They would take `npm test` past five minutes on a slow machine. */
const LONG = ['cli/commands', 'inputs/repeated-people', 'privacy/reading', 'web/journey'].map(
  (name) => `test/${name}.test.ts`,
);
const mocking = globSync(TESTS)
  .filter((path) => /\bvi\.(do)?mock\(/i.test(readFileSync(path, 'utf8')))
  .map((path) => path.replaceAll('\\', '/'));

export const COMMON = {
  // Biome's check for focused tests mistakes our `fit` for one, so the runner refuses them instead.
  allowOnly: false,
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // The default leaves one core free, which is half of a small machine.
  maxWorkers: '100%',
  globalSetup: 'test/support/scratch-root.ts',
  restoreMocks: true,
  unstubEnvs: true,
};

// A new process would load and optimise the library again for each file. Only files that replace a module need one.
export default defineConfig({
  test: {
    projects: [
      { test: { ...COMMON, name: 'shared', include: [TESTS], exclude: [...mocking, ...LONG], isolate: false } },
      { test: { ...COMMON, name: 'mocking', include: mocking } },
      { test: { ...COMMON, name: 'long', include: LONG } },
    ],
  },
});
