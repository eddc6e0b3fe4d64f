import { InputError } from '../../base/errors.js';
import { extensionOf } from '../files.js';
import type { ReadOptions, Source } from '../source-and-sink.js';
import { CSV, findFormat } from './formats.js';

/** Formats that users bring, and that would give a confusing message if they were read as CSV. */
const UNSUPPORTED = '.xls .xlsb .xlsm .ods .numbers .sav .dta .sas7bdat .rds .pkl .zip .xml .html .pdf'.split(' ');

/** A file in the format that its extension names. `-` and files with other extensions are CSV. */
export function fileSource(path: string, options: Omit<ReadOptions, 'sheet'>): Source {
  const extension = extensionOf(path);
  if (UNSUPPORTED.includes(extension)) {
    throw new InputError(
      'file',
      `Cannot read ${path}: ${extension} files are not supported. Save it as .csv, .xlsx or .parquet.`,
    );
  }
  if (extension === '.loom') throw new InputError('file', `${path} is a model, but a table is needed here.`);
  return {
    async read(sheet) {
      const read = await (findFormat(path) ?? CSV).reader();
      return read(path, { ...options, sheet });
    },
  };
}
