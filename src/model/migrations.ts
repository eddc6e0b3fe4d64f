import { z } from 'zod';
import { generatorNamed, MODEL_NAMES } from '../generators/registry.js';
import { damaged, FORMAT_VERSION, newer, unpackContainer } from '../io/model-container.js';
import { SCHEMA_PARTS, type SchemaParts, stepUp, type Versioned } from '../schema/migrations.js';
import { TEXT_VERSION } from '../text/contents.js';
import { checked } from './contents.js';

/** The parts whose versions go up independently. A name that this release lacks gives `undefined`. */
export interface VersionedParts extends SchemaParts {
  readonly header: Versioned;
  generator(name: string): Promise<Versioned | undefined>;
}

export const CURRENT_PARTS: VersionedParts = {
  header: { version: FORMAT_VERSION },
  ...SCHEMA_PARTS,
  generator: async (name) => (MODEL_NAMES.some((known) => known === name) ? generatorNamed(name) : undefined),
};

/** Where a container keeps its format's version: see docs/model-file.md. */
const FORMAT_VERSION_OFFSET = 8;

// These shapes hold only what is needed to find each part's version. The rest is checked once it is current.
const versionShape = z.int().min(1);
const headerShape = z.looseObject({
  schema: z.looseObject({ version: versionShape }),
  generator: z.looseObject({ name: z.string(), version: versionShape }),
  texts: z.array(z.looseObject({ version: versionShape })).optional(),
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
  return migrateParts(upgraded(saved, formatVersion, parts.header, fileName), fileName, parts);
}

/** The same for whatever holds one table's schema and generator. */
export async function migrateParts(saved: unknown, fileName: string, parts = CURRENT_PARTS) {
  const header = checked(headerShape, saved, fileName);
  const schema = checked(schemaShape, upgraded(header.schema, header.schema.version, parts.schema, fileName), fileName);
  const columns = schema.columns.map((column) => {
    const kind = parts.column(column.kind);
    if (!kind) throw newer(fileName);
    return { ...(upgraded(column, column.version, kind, fileName) as object), version: kind.version };
  });

  const { name, version, state } = header.generator;
  const generator = await parts.generator(name);
  if (!generator || header.texts?.some((text) => text.version > TEXT_VERSION)) throw newer(fileName);
  return {
    ...header,
    schema: { ...schema, version: parts.schema.version, columns },
    generator: { name, version: generator.version, state: upgraded(state, version, generator, fileName) },
  };
}

function upgraded(saved: unknown, savedVersion: number, part: Versioned, fileName: string): unknown {
  if (savedVersion > part.version) throw newer(fileName);
  return stepUp(saved, savedVersion, part, (version) =>
    damaged(fileName, `a part of it is not valid for version ${version}`),
  );
}
