// Writes docs/schema.json. Run it with `npx tsx scripts/json-schema.ts` after changing what a schema can hold.
import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { schemaFileShape } from '../src/schema/related/schema.js';

const jsonSchema = z.toJSONSchema(schemaFileShape, { io: 'input' });
writeFileSync(new URL('../docs/schema.json', import.meta.url), `${JSON.stringify(jsonSchema, null, 2)}\n`);
