import { expect, test } from 'vitest';
import { MODEL_NAMES } from '../../src/generators/registry.js';
import { packContainer } from '../../src/io/model-container.js';
import { CURRENT_PARTS, migrate, type VersionedParts } from '../../src/model/migrations.js';
import { KINDS } from '../../src/schema/kinds/index.js';
import { migrateSchemaFile } from '../../src/schema/migrations.js';

/** A later release: the header renamed a key, the schema another, and one codec and the generator changed units. */
const LATER: VersionedParts = {
  header: { version: 2, migrations: { 1: ({ table, ...rest }) => ({ ...rest, schema: table }) } },
  schema: { version: 2, migrations: { 1: ({ fields, ...rest }) => ({ ...rest, columns: fields }) } },
  column: (kind) =>
    ({
      date: { version: 2, migrations: { 1: ({ weeks, ...rest }) => ({ ...rest, days: 7 * weeks }) } },
      category: { version: 1 },
    })[kind],
  generator: async () => ({
    version: 3,
    migrations: {
      1: ({ weights }) => ({ weights: weights.map((weight) => weight + 1) }),
      2: ({ weights }) => ({ weights: weights.map((weight) => weight * 10) }),
    },
  }),
};

function saved(
  generator: object = {},
  fields: object[] = [{ kind: 'date', version: 1, weeks: 2 }, { kind: 'category' }],
) {
  const state = { weights: Float32Array.of(1, 2) };
  return packContainer({
    rows: 5,
    table: { version: 1, fields },
    generator: { name: 'g', version: 1, state, ...generator },
  });
}

test('every part takes its steps in order, from the outside in', async () => {
  expect(await migrate(saved(), 'file', LATER)).toEqual({
    rows: 5,
    schema: {
      version: 2,
      columns: [
        { kind: 'date', version: 2, days: 14 },
        { kind: 'category', version: 1 },
      ],
    },
    generator: { name: 'g', version: 3, state: { weights: Float32Array.of(20, 30) } },
  });
});

test.each([
  [{ version: 2 }, { weights: Float32Array.of(10, 20) }],
  [{ version: 3 }, { weights: Float32Array.of(1, 2) }],
  [{ state: undefined }, undefined],
])('a generator saved with %j takes only the steps that it needs', async (generator, state) => {
  expect((await migrate(saved(generator), 'file', LATER)).generator).toEqual({ name: 'g', version: 3, state });
});

test.each([
  ['a later generator', saved({ version: 4 }), /newer release/],
  ['a later codec', saved({}, [{ kind: 'date', version: 3 }]), /newer release/],
  ['an unknown kind', saved({}, [{ kind: 'colour' }]), /newer release/],
  ['version 0', saved({ version: 0 }), /damaged/],
  ['a state that its step cannot read', saved({ state: {} }), /damaged/],
])('%s is refused', async (_, bytes, message) => {
  await expect(migrate(bytes, 'file', LATER)).rejects.toMatchObject({
    code: 'model',
    message: expect.stringMatching(message),
  });
});

test('this release has a step from every earlier version of every part', async () => {
  const { header, schema, column, generator } = CURRENT_PARTS;
  const parts = [header, schema, ...Object.keys(KINDS).map(column), ...(await Promise.all(MODEL_NAMES.map(generator)))];
  for (const { version, migrations = {} } of parts) {
    expect(Object.keys(migrations).map(Number)).toEqual(Array.from({ length: version - 1 }, (_, index) => index + 1));
  }
});

test('a schema file takes the same steps, where it states its versions', () => {
  const upgrade = (schema) => migrateSchemaFile(schema, (version) => new Error(`bad ${version}`), LATER);
  const columns = [{ kind: 'date', version: 1, weeks: 2 }, { kind: 'date', days: 3 }, { name: 'a' }];
  const current = [{ kind: 'date', version: 2, days: 14 }, ...columns.slice(1)];
  expect(upgrade({ version: 1, fields: columns })).toEqual({ version: 2, columns: current });
  expect(upgrade({ columns })).toEqual({ columns: current });
  expect(upgrade({ version: 3 })).toEqual({ version: 3 });
});
