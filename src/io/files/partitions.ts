// One table in many files, as Spark, Hive, DuckDB and pandas write it: `sales/year=2024/part-0.parquet`.
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { InputError } from '../../base/errors.js';
import { extensionOf, fileError } from '../paths.js';
import { findFormat } from './formats.js';

export interface Part {
  readonly path: string;
  /** The cells that the folders above the file give to all its rows. */
  readonly partition: ReadonlyMap<string, string | null>;
}

const PARTITION_FOLDER = /^([^=]+)=(.*)$/s;
const MISSING_PARTITION = '__HIVE_DEFAULT_PARTITION__';
/** Checksums, `_SUCCESS` and the like. */
const BOOKKEEPING = /^[._]/;
/** The names that Spark, Dask and Arrow, and DuckDB, give the pieces of a table. */
const PIECE = /^(?:part[-.]|data_)\d/;
const inNaturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The files of the one table that a folder holds. None if it holds anything else, such as several tables. */
export async function findParts(folder: string): Promise<Part[]> {
  const { files, folders } = await list(folder);
  if (folders.includes('_delta_log')) {
    throw new InputError(
      'file',
      `${folder} is a Delta table, whose files also hold deleted rows. Export it to Parquet.`,
    );
  }
  const isPartitioned = folders.some((name) => PARTITION_FOLDER.test(name));
  const isInPieces = files.every((name) => PIECE.test(name) || extensionOf(name) === extensionOf(folder));
  return isPartitioned || isInPieces ? partsBelow(folder, new Map()) : [];
}

async function partsBelow(folder: string, partition: Part['partition']): Promise<Part[]> {
  const { files, folders, others } = await list(folder);
  // Passing over such a file could lose rows.
  if (partition.size > 0 && others.length > 0) {
    const path = join(folder, others[0]);
    throw new InputError(
      'file',
      `Cannot tell the format of ${path}. Give it an extension such as .parquet, or move it.`,
    );
  }
  const parts: Part[] = [];
  for (const name of folders) {
    const [, key, value] = PARTITION_FOLDER.exec(name) ?? [];
    if (key === undefined && (BOOKKEEPING.test(name) || partition.size === 0)) continue;
    const below = new Map(partition);
    if (key !== undefined) below.set(decodePercents(key), value === MISSING_PARTITION ? null : decodePercents(value));
    parts.push(...(await partsBelow(join(folder, name), below)));
  }
  if (parts.length > 0 && files.length > 0) {
    throw new InputError(
      'file',
      `In ${folder}, ${files[0]} lies beside the partitions, so it is unclear whether it is part of the table. Move it.`,
    );
  }
  return [...parts, ...files.map((name) => ({ path: join(folder, name), partition }))];
}

/** The tables, folders and other files in a folder, in an order that is the same on every system. */
export async function list(folder: string): Promise<Record<'files' | 'folders' | 'others', string[]>> {
  try {
    const [files, folders, others]: string[][] = [[], [], []];
    for (const name of (await readdir(folder)).sort().sort(inNaturalOrder)) {
      const stats = await stat(join(folder, name));
      if (stats.isDirectory()) folders.push(name);
      else if (stats.size > 0 && !BOOKKEEPING.test(name) && !/^readme\b/i.test(name))
        (findFormat(name) ? files : others).push(name);
    }
    return { files, folders, others };
  } catch (error) {
    throw fileError(error, 'read', folder);
  }
}
