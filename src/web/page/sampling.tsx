// The settings that say which rows are made, from a table or from a saved model.
import { nameOf } from '../../report/wording.js';
import type { ColumnOutline, Failure } from '../protocol.js';
import type { ConditionInput } from '../requests.js';
import { Fault, Icon, Select, Setting } from './controls.js';

export interface SamplingDraft {
  /** As it was typed. */
  readonly rows: string;
  readonly conditions: ConditionInput[];
}

export const NO_SAMPLING: SamplingDraft = { rows: '', conditions: [] };

const TESTS: Readonly<Record<ConditionInput['test'], string>> = {
  '=': 'is',
  '!=': 'is not',
  '>=': 'is at least',
  '<=': 'is at most',
  '>': 'is above',
  '<': 'is below',
  'is missing': 'is empty',
  'is not missing': 'is not empty',
};

/** Takes `10000`, `10,000` and `10 000`. */
const WHOLE_NUMBER = '\\s*[1-9](\\d{0,11}|\\d{0,2}([, ]\\d{3}){1,3})\\s*';

/** What a draft asks for. A condition goes with its column, if that has since been left out. */
export function samplingRequest({ rows, conditions }: SamplingDraft, columns: readonly ColumnOutline[]) {
  return {
    rows: Number(rows.replace(/\D/g, '')) || undefined,
    conditions: conditions.filter(({ column }) => usable(columns).some(({ name }) => name === column)),
  };
}

/** Those that hold learned values. */
export function usable<Column extends ColumnOutline>(columns: readonly Column[]): Column[] {
  return columns.filter(({ scale }) => scale === 'ordered' || scale === 'labels');
}

interface Props {
  readonly draft: SamplingDraft;
  readonly edit: (changes: Partial<SamplingDraft>) => void;
  readonly columns: readonly ColumnOutline[];
  readonly size: number;
  /** The table of people, where there are several tables. */
  readonly subject?: string;
  readonly failure?: Failure;
}

export function SamplingSettings({ draft, edit, columns: all, size, subject, failure }: Props) {
  const columns = usable(all);
  const { conditions } = samplingRequest(draft, columns);
  const title = subject === undefined ? 'Number of rows' : 'Number of people';
  const others = subject === undefined ? '' : ' The other tables grow or shrink with them.';
  return (
    <>
      <Setting title={title} help={`Leave it empty for as many as are real.${others}`}>
        <input
          type="text"
          class="short"
          inputMode="numeric"
          aria-label={title}
          pattern={WHOLE_NUMBER}
          title="A whole number, such as 5,000"
          placeholder={size.toLocaleString('en')}
          value={draft.rows}
          onInput={({ currentTarget }) => edit({ rows: currentTarget.value })}
        />
        <Fault failure={failure?.option === 'rows' && failure} />
      </Setting>
      {columns.length > 0 && (
        <Setting
          title="Conditions"
          help={`Optional. Make only ${subject === undefined ? 'rows' : 'people'} of a certain sort.`}
        >
          {conditions.map((condition, place) => (
            <Condition
              key={place}
              condition={condition}
              columns={columns}
              onChange={(changed) =>
                edit({ conditions: conditions.toSpliced(place, 1, ...(changed ? [changed] : [])) })
              }
            />
          ))}
          <Fault failure={failure?.option === 'where' && failure} />
          <p>
            <button
              type="button"
              class="button"
              onClick={() => edit({ conditions: [...conditions, conditionOn(columns[0])] })}
            >
              <Icon name="plus" /> Add a condition
            </button>
          </p>
        </Setting>
      )}
    </>
  );
}

function conditionOn({ name, scale, labels }: ColumnOutline): ConditionInput {
  return { column: name, test: scale === 'ordered' ? '>=' : '=', value: labels?.[0] ?? '' };
}

interface ConditionProps {
  readonly condition: ConditionInput;
  readonly columns: readonly ColumnOutline[];
  /** Gets nothing when the condition is removed. */
  readonly onChange: (condition?: ConditionInput) => void;
}

function Condition({ condition, columns, onChange }: ConditionProps) {
  const column = columns.find(({ name }) => name === condition.column) ?? columns[0];
  const tests = (Object.entries(TESTS) as [ConditionInput['test'], string][]).filter(
    ([test]) => column.scale === 'ordered' || !/[<>]/.test(test),
  );
  const setValue = (value: string) => onChange({ ...condition, value });
  const example = { date: '2025-01-31', timestamp: '2025-01-31 14:00', time: '14:00' }[column.kind as string];
  return (
    <div class="condition">
      <Select
        label="Column"
        value={column}
        options={columns.map((each) => [each, nameOf(each.name)])}
        onChange={(each) => onChange(conditionOn(each))}
      />
      <Select
        label="Test"
        value={condition.test}
        options={tests}
        onChange={(test) => onChange({ ...condition, test })}
      />
      {condition.test.endsWith('missing') ? (
        <span />
      ) : column.labels?.includes(condition.value) ? (
        <Select
          label="Value"
          value={condition.value}
          options={column.labels.map((label) => [label, nameOf(label)])}
          onChange={setValue}
        />
      ) : (
        <input
          type="text"
          aria-label="Value"
          required
          placeholder={example ?? 'Value'}
          value={condition.value}
          onInput={({ currentTarget }) => setValue(currentTarget.value)}
        />
      )}
      <button type="button" class="button plain" aria-label="Remove this condition" onClick={() => onChange()}>
        <Icon name="close" />
      </button>
    </div>
  );
}
