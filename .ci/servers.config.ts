import { defineConfig } from 'vitest/config';
import { COMMON } from '../vitest.config.js';

export default defineConfig({ test: { ...COMMON, include: ['test/sql/servers.check.ts'] } });
