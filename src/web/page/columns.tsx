import { useState } from 'preact/hooks';
import { nameOf } from '../../report/wording.js';
import type { ColumnView, TableView } from '../protocol.js';
import type { ColumnCorrection } from '../requests.js';
import { Name, Select } from './controls.js';
import { CorrectionFault, type Corrector } from './corrections.js';
import { SmallChart } from './small-chart.js';
import { capitalised, counted, KINDS, percent } from './words.js';

/** More columns than this get a search box, and are shown this many at a time. */
const MANY_COLUMNS = 40;

/** The library's reasons that say no more than the kind does. */
const OBVIOUS =
  /^(set in the schema|labels that repeat|whole numbers|numbers with decimals|two values.*|dates.*|times of day|lengths of time|free text)$/;

const NEARLY_ALL = 0.95;

const USES = [
  ['learnText', 'Learn text'],
  ['public', 'Public'],
  ['drop', 'Leave out'],
] as const;

export function ColumnList({ table, corrector }: { table: TableView; corrector: Corrector }) {
  const [search, setSearch] = useState('');
  const [most, setMost] = useState(MANY_COLUMNS);
  const found = [...table.columns.entries()].filter(([, { name }]) =>
    name.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <div class="panel">
      {table.columns.length > MANY_COLUMNS && (
        <p class="margin">
          <input
            type="search"
            aria-label="Find a column"
            placeholder="Find a column"
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          />
        </p>
      )}
      <div class="column titles" aria-hidden="true">
        <span>Column</span>
        <span>Real values</span>
        <span>Kind</span>
        <span>Use</span>
      </div>
      <ul aria-label="Columns">
        {found.slice(0, most).map(([place, column]) => (
          <ColumnRow key={place} column={column} table={table} corrector={corrector} />
        ))}
      </ul>
      {found.length > most && (
        <p class="margin">
          <button type="button" class="button" onClick={() => setMost(most + MANY_COLUMNS)}>
            Show more of the {counted(found.length, 'column')}
          </button>
        </p>
      )}
    </div>
  );
}

function ColumnRow({ column, table, corrector }: { column: ColumnView; table: TableView; corrector: Corrector }) {
  const { name, key } = column;
  const place = { table: table.name, name };
  const own = corrector.columnIn(corrector.asked, place);
  const correct = (changes: Partial<ColumnCorrection>) => corrector.correctColumn(place, changes);
  const kind = own?.kind ?? column.kind;
  const isCopied = table.role === 'codes' || table.role === 'kept';
  const canLearnText = kind === 'text' && !isCopied && !corrector.isForCheck;
  const isDropped = own?.use === 'drop';
  const applied = corrector.result && corrector.columnIn(corrector.result.request, place);
  const reason =
    column.reason && !OBVIOUS.test(column.reason) && !isCopied && !key && `${capitalised(column.reason)}. `;
  return (
    <li class={isDropped ? 'column dropped' : 'column'}>
      <div>
        <h3>
          <Name>{name}</Name>
        </h3>
        <p class={applied?.use === 'public' ? 'help released' : 'help'}>
          {reason}
          {corrector.isForCheck ? checkOf(column, applied) : fateOf(column, table, applied)}.
        </p>
      </div>
      <SmallChart column={column} />
      {key ? (
        <p class="joins">
          {key.parent === undefined ? (
            'Key'
          ) : (
            <>
              Links to <Name>{key.parent}</Name>
            </>
          )}
        </p>
      ) : (
        <>
          <div>
            {kind && !isDropped && !isCopied && (
              <Select
                label={`Kind of ${nameOf(name)}`}
                value={own?.kind ?? column.kind}
                options={[...Object.entries(KINDS), ...(own?.kind ? [[undefined, 'Automatic'] as const] : [])]}
                onChange={(value) => correct({ kind: value, ...(own?.use === 'learnText' && { use: undefined }) })}
              />
            )}
            {own?.dayFirst !== undefined && (
              <Select
                label={`Order of ${nameOf(name)}`}
                value={own.dayFirst}
                options={[
                  [true, 'Day first'],
                  [false, 'Month first'],
                ]}
                onChange={(dayFirst) => correct({ dayFirst })}
              />
            )}
          </div>
          <div>
            <Select
              label={`Use of ${nameOf(name)}`}
              value={own?.use}
              options={[
                [undefined, corrector.isForCheck ? 'Check' : 'Protect'],
                ...USES.filter(([use]) => canLearnText || use !== 'learnText'),
              ]}
              onChange={(use) => correct({ use })}
            />
          </div>
        </>
      )}
      <CorrectionFault corrector={corrector} failure={corrector.failureOf((each) => corrector.columnIn(each, place))} />
    </li>
  );
}

/** How a column of a table from elsewhere is checked. */
function checkOf({ key, scale }: ColumnView, own: ColumnCorrection | undefined): string {
  if (own?.use === 'drop') return 'Not checked, even if the synthetic table has it';
  if (own?.use === 'public') return 'Its real values do not count as a leak';
  if (key) return 'Checked for broken links';
  return scale === 'made-up' ? 'Checked for copied values' : 'Compared with the synthetic column';
}

/** What becomes of a column's real values. */
function fateOf(
  { key, kind, scale, withheld }: ColumnView,
  { role }: TableView,
  own: ColumnCorrection | undefined,
): string {
  if (own?.use === 'drop') return 'Not in the synthetic table';
  if (role === 'codes' || role === 'kept') return role === 'kept' ? 'Copied' : 'Copied where common';
  if (key) return key.parent === undefined ? 'Replaced by made-up keys' : 'Refers to the synthetic rows';
  if (own?.use === 'learnText')
    return 'A language model writes new texts, from words that five people or more use. This takes longer';
  if (kind === 'text') return 'Withheld, and replaced by filler words';
  if (scale === 'made-up') return 'Withheld, and replaced by made-up values';
  if (own?.use === 'public' && scale === 'labels') return 'Every value may appear, however rare';
  if (withheld === 0) return 'Learned from its common values';
  if (withheld >= NEARLY_ALL)
    return scale === 'labels'
      ? 'Its values are rare, so made-up ones take their place'
      : 'Its exact values are rare, so they are blurred';
  return `Rare values are ${scale === 'labels' ? 'withheld' : 'blurred'}, in ${percent(withheld)} of rows`;
}
