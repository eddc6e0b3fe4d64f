import { InputError } from '../../base/errors.js';
import type { Table } from '../../table/table.js';
import { extensionOf, isFolder } from '../paths.js';
import type { ReadOptions, Source } from '../source-and-sink.js';
import { CSV, findFormat } from './formats.js';

/** Formats that users bring, and that would give a confusing message if they were read as CSV. */
const UNSUPPORTED = '.xls .xlsb .xlsm .ods .numbers .sav .dta .sas7bdat .rds .pkl .zip .xml .html .pdf'.split(' ');

/** A file in the format that its extension names, or a folder of partitions. `-` and other files are CSV. */
export function fileSource(path: string, options: Omit<ReadOptions, 'sheet'>): Source {
  return {
    async read(sheet) {
      if (!(await isFolder(path))) return readFile(path, { ...options, sheet });
      const { readFolder } = await import('./folder-read.js');
      return readFolder(path, { ...options, sheet }, readFile);
    },
  };
}

async function readFile(path: string, options: ReadOptions): Promise<Table> {
  const extension = extensionOf(path);
  if (UNSUPPORTED.includes(extension)) {
    throw new InputError(
      'file',
      `Cannot read ${path}: ${extension} files are not supported. Save it as .csv, .xlsx or .parquet.`,
    );
  }
  if (extension === '.loom') throw new InputError('file', `${path} is a model, but a table is needed here.`);
  const read = await (findFormat(path) ?? CSV).reader();
  return read(path, options);
}
