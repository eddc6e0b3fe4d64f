import { nameOf } from '../../report/wording.js';
import type { Failure, Understanding } from '../protocol.js';
import { Fault, Select, Setting } from './controls.js';
import { usable } from './sampling.js';

/** The columns that can be predicted, as the library names them. */
export function targetsOf({ tables }: Understanding): string[] {
  return tables
    .filter(({ role }) => role === undefined || role === 'subject' || role === 'owned')
    .flatMap((table) =>
      usable(table.columns).flatMap(({ name, key }) =>
        key ? [] : table.name === undefined ? name : `${table.name}.${name}`,
      ),
    );
}

interface Props {
  readonly understanding: Understanding;
  readonly target: string | undefined;
  readonly failure?: Failure;
  readonly onChange: (target: string | undefined) => void;
}

export function TargetSetting({ understanding, target, failure, onChange }: Props) {
  const options = targetsOf(understanding).map((name) => [name, nameOf(name)] as const);
  return (
    <Setting
      title="Column to predict"
      help="Optional. The check then asks how well a model of this column can be trained on the synthetic rows."
    >
      <div class="short">
        <Select
          label="Column to predict"
          value={target}
          options={[[undefined, 'Choose for me'], ...options]}
          onChange={onChange}
        />
      </div>
      <Fault failure={failure?.option === 'target' && failure} />
    </Setting>
  );
}
