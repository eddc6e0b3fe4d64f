import { KINDS, type KindName } from './kinds/index.js';

/** A part of a saved file: its current version, and the steps that lead there from each earlier one. */
export interface Versioned {
  readonly version: number;
  readonly migrations?: Readonly<Record<number, (saved: unknown) => unknown>>;
}

/** The parts of a schema whose versions go up independently. A kind that this release lacks gives `undefined`. */
export interface SchemaParts {
  readonly schema: Versioned;
  column(kind: string): Versioned | undefined;
}

/** Steps for one column's entry, by its kind. In a schema file, any of its settings may be absent. */
const COLUMN_MIGRATIONS: { readonly [Kind in KindName]?: Versioned['migrations'] } = {};

export const SCHEMA_PARTS: SchemaParts = {
  schema: { version: 1 },
  column: (kind) =>
    Object.hasOwn(KINDS, kind)
      ? { version: KINDS[kind as KindName].version, migrations: COLUMN_MIGRATIONS[kind as KindName] }
      : undefined,
};

/** Takes the steps from a saved version to the current one. `invalid` makes the error for a step that fails. */
export function stepUp(saved: unknown, from: number, part: Versioned, invalid: (version: number) => Error): unknown {
  let value = saved;
  // A generator that had nothing to learn saved no state.
  for (let version = from; version < part.version && value !== undefined; version++) {
    const step = part.migrations?.[version];
    if (!step) throw invalid(version);
    try {
      value = step(value);
    } catch (cause) {
      // A step is handed unchecked input, so a failure there means that the file is not what its version says.
      throw Object.assign(invalid(version), { cause });
    }
  }
  return value;
}

/** Brings a schema file up to date. What states no version is current, and what is wrong is left for the check. */
export function migrateSchemaFile(saved: unknown, invalid: (version: number) => Error, parts = SCHEMA_PARTS): unknown {
  const upgraded = (value: unknown, part: Versioned | undefined) => {
    const { version } = Object(value);
    if (!part || !Number.isInteger(version) || version < 1 || version >= part.version) return value;
    return { ...Object(stepUp(value, version, part, invalid)), version: part.version };
  };
  const schema = upgraded(saved, parts.schema);
  const { columns } = Object(schema);
  if (!Array.isArray(columns)) return schema;
  return { ...Object(schema), columns: columns.map((column) => upgraded(column, parts.column(column?.kind))) };
}
