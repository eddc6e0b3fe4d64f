import { z } from 'zod';
import type { Generator } from '../generators/generator.js';
import { generatorNamed, MODEL_NAMES } from '../generators/registry.js';
import { damaged, FORMAT_VERSION, newer, unpackContainer } from '../io/model-container.js';
import { KINDS, type KindName } from '../schema/kinds/index.js';
import { SCHEMA_VERSION } from '../schema/schema.js';
import { checked } from './contents.js';

/** A part of a model file: its current version, and the steps that lead there from each earlier one. */
export type Versioned = Pick<Generator, 'version' | 'migrations'>;

/** The parts whose versions go up independently. A name that this release lacks gives `undefined`. */
export interface VersionedParts {
  readonly header: Versioned;
  readonly schema: Versioned;
  column(kind: string): Versioned | undefined;
  generator(name: string): Promise<Versioned | undefined>;
}

/** Steps for one column's entry in a schema, by its kind. */
const COLUMN_MIGRATIONS: { readonly [Kind in KindName]?: Versioned['migrations'] } = {};

export const CURRENT_PARTS: VersionedParts = {
  header: { version: FORMAT_VERSION },
  schema: { version: SCHEMA_VERSION },
  column: (kind) =>
    Object.hasOwn(KINDS, kind)
      ? { version: KINDS[kind as KindName].version, migrations: COLUMN_MIGRATIONS[kind as KindName] }
      : undefined,
  generator: async (name) => (MODEL_NAMES.some((known) => known === name) ? generatorNamed(name) : undefined),
};

/** Where a container keeps its format's version: see docs/model-file.md. */
const FORMAT_VERSION_OFFSET = 8;

// These shapes hold only what is needed to find each part's version. The rest is checked once it is current.
const versionShape = z.int().min(1);
const headerShape = z.looseObject({
  schema: z.looseObject({ version: versionShape }),
  generator: z.looseObject({ name: z.string(), version: versionShape }),
});
const schemaShape = z.looseObject({
  columns: z.array(z.looseObject({ kind: z.string(), version: versionShape.default(1) })),
});

/**
 * Unpacks a model file and brings it up to date, so that generators and codecs see only their current versions.
 * It works from the outside in, so that a step may move the parts within it.
 */
export async function migrate(bytes: Buffer, fileName: string, parts = CURRENT_PARTS) {
  const saved = unpackContainer(bytes, fileName);
  const formatVersion = bytes.readUInt32LE(FORMAT_VERSION_OFFSET);
  const header = checked(headerShape, upgraded(saved, formatVersion, parts.header, fileName), fileName);
  const schema = checked(schemaShape, upgraded(header.schema, header.schema.version, parts.schema, fileName), fileName);
  const columns = schema.columns.map((column) => {
    const kind = parts.column(column.kind);
    if (!kind) throw newer(fileName);
    return { ...(upgraded(column, column.version, kind, fileName) as object), version: kind.version };
  });

  const { name, version, state } = header.generator;
  const generator = await parts.generator(name);
  if (!generator) throw newer(fileName);
  return {
    ...header,
    schema: { ...schema, version: parts.schema.version, columns },
    generator: { name, version: generator.version, state: upgraded(state, version, generator, fileName) },
  };
}

function upgraded(saved: unknown, savedVersion: number, part: Versioned, fileName: string): unknown {
  if (savedVersion > part.version) throw newer(fileName);
  let value = saved;
  // A generator that had nothing to learn saved no state.
  for (let version = savedVersion; version < part.version && value !== undefined; version++) {
    const step = part.migrations?.[version];
    if (!step) throw damaged(fileName, `no release wrote version ${version} of one of its parts`);
    try {
      value = step(value);
    } catch (cause) {
      // A step is handed unchecked input, so a failure there means that the file is not what its version says.
      throw Object.assign(damaged(fileName, `a part of it is not valid for version ${version}`), { cause });
    }
  }
  return value;
}
