import { defineConfig } from 'vitest/config';

// Biome's check for focused tests mistakes our `fit` for one, so the runner refuses them instead.
export default defineConfig({
  test: {
    allowOnly: false,
    include: ['test/**/*.test.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The default leaves one core free, which is half of a small machine.
    maxWorkers: '100%',
  },
});
