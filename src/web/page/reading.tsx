import type { Failure, Source } from '../protocol.js';
import type { Reading } from '../requests.js';
import { LabelledSelect } from './controls.js';

const AUTOMATIC = [undefined, 'Automatic'] as const;

const ENCODINGS = [
  ['utf-8', 'Unicode (utf-8)'],
  ['utf-16le', 'Unicode (utf-16le)'],
  ['windows-1252', 'Western European (windows-1252)'],
  ['windows-1250', 'Central European (windows-1250)'],
  ['windows-1251', 'Cyrillic (windows-1251)'],
  ['windows-1253', 'Greek (windows-1253)'],
  ['windows-1254', 'Turkish (windows-1254)'],
  ['windows-1255', 'Hebrew (windows-1255)'],
  ['windows-1256', 'Arabic (windows-1256)'],
  ['gbk', 'Chinese, simplified (gbk)'],
  ['big5', 'Chinese, traditional (big5)'],
  ['shift_jis', 'Japanese (shift_jis)'],
  ['euc-kr', 'Korean (euc-kr)'],
] as const;

const SEPARATORS = [
  [',', 'Comma'],
  [';', 'Semicolon'],
  ['tab', 'Tab'],
  ['|', 'Vertical bar'],
  [' ', 'Space'],
] as const;

interface Props {
  readonly source: Source;
  readonly reading: Reading;
  /** The names of the tables, where there are several. */
  readonly tables?: readonly string[];
  readonly failure?: Failure;
  readonly onChange: (reading: Reading) => void;
}

/** The options of reading that suit a file. They stay folded away until the file could not be read. */
export function ReadingControls({ source, reading, tables = [], failure, onChange }: Props) {
  const set = (changes: Reading) => onChange({ ...reading, ...changes });
  const isWorkbook = /\.xlsx$/i.test(source.name);
  const isText = !isWorkbook && source.files.some((name) => !/\.(parquet|pq|arrows?|feather|sqlite3?|db)$/i.test(name));
  const names = reading.table === undefined ? tables : [reading.table];
  if (!isText && !isWorkbook && names.length === 0) return null;
  return (
    <details class="folded" open={failure?.slot !== undefined || Object.keys(reading).length > 0}>
      <summary>How the file is read</summary>
      <div class="fields">
        {isText && (
          <>
            <LabelledSelect
              label="Text encoding"
              value={reading.encoding}
              options={[AUTOMATIC, ...ENCODINGS]}
              onChange={(encoding) => set({ encoding })}
            />
            <LabelledSelect
              label="Separator"
              value={reading.delimiter}
              options={[AUTOMATIC, ...SEPARATORS]}
              onChange={(delimiter) => set({ delimiter })}
            />
          </>
        )}
        {(isText || isWorkbook) && (
          <LabelledSelect
            label="First row"
            value={reading.header}
            options={[AUTOMATIC, [true, 'Names of the columns'], [false, 'Data']]}
            onChange={(header) => set({ header })}
          />
        )}
        {isWorkbook ? (
          <label class="labelled">
            <span>Sheet</span>
            <input
              type="text"
              placeholder="Automatic"
              defaultValue={reading.sheet}
              onChange={({ currentTarget }) => set({ sheet: currentTarget.value || undefined })}
            />
          </label>
        ) : (
          names.length > 0 && (
            <LabelledSelect
              label="Only this table"
              value={reading.table}
              options={[[undefined, 'All tables'], ...names.map((name) => [name, name] as const)]}
              onChange={(table) => set({ table })}
            />
          )
        )}
      </div>
    </details>
  );
}
