import type { ColumnDefinition, TableDefinition } from '../../table/catalogue.js';
import { distinctCodes } from '../../table/distinct.js';
import { apply, operandsOf, partsOf } from '../../table/expression.js';
import type { Column, Table } from '../../table/table.js';
import { COMMON_PEOPLE } from '../feature.js';
import { NEAR_UNIQUE } from '../infer/infer-kind.js';
import type { Detail } from '../kinds/personal-detect.js';
import { type Hint, nameSays } from '../name-hints.js';
import type { ColumnInput, KindName, SchemaInput } from '../schema.js';
import { isRedrawn } from './declared-forms.js';
import { rulesOf } from './declared-rules.js';

/** With fewer rows than this a table is not learned, so rules have nothing to act on. */
const LEAST_ROWS_FOR_RULES = 20;
const SECRET = /(?:password|passwd|pwd|passphrase|secret|api_?key)(?:_?(?:hash|digest))?$/i;
const NAMED_DETAILS: readonly (Hint & Detail)[] = ['firstName', 'lastName', 'fullName', 'userName', 'phone', 'address'];

/** What a table's definition says for fitting it. `table` has the columns that are learned. */
export function declaredSchema(definition: TableDefinition, table: Table): SchemaInput {
  const { columns = [], constraints = [], primaryKey = [] } = definition;
  const own = columns.filter(({ name }) => table.names.includes(name));
  const conditions = [
    ...constraints.flatMap(({ kind, condition, unchecked }) =>
      kind === 'check' && condition && !unchecked ? [condition] : [],
    ),
    ...own.flatMap(({ name, generated }) => (generated?.value ? [apply('=', { column: name }, generated.value)] : [])),
  ];
  const listed = conditions.flatMap(partsOf).flatMap((part) => {
    const [subject, ...items] = operandsOf(part, 'in') ?? [];
    return subject && 'column' in subject && items.every((item) => 'text' in item) ? [subject.column] : [];
  });

  const settings = new Map<string, ColumnInput>();
  for (const column of own) {
    const setting = settingOf(column, table.column(column.name), listed.includes(column.name));
    if (setting) settings.set(column.name, { name: column.name, ...setting });
  }
  // A rule cannot act on stand-ins, so it takes only columns whose kind is settled here.
  const kinds = new Map<string, KindName>();
  for (const { name, storage, referenced } of own) {
    const kind =
      settings.get(name)?.kind ??
      ({ integer: 'integer', decimal: 'decimal', float: 'decimal', boolean: 'boolean' } as const)[
        storage.type as string
      ];
    const isKey = referenced || (primaryKey.length === 1 && primaryKey[0] === name);
    const isVaried = new Set(distinctCodes(table.column(name))).size > 1;
    if (kind && !isKey && isVaried && !/identifier|personal|text/.test(kind)) kinds.set(name, kind);
  }
  const found =
    table.rowCount < LEAST_ROWS_FOR_RULES ? [] : conditions.flatMap((condition) => rulesOf(condition, kinds));
  for (const name of found.flatMap(({ columns }) => columns)) settings.set(name, { name, kind: kinds.get(name) });
  return { columns: [...settings.values()], rules: found.map(({ rule }) => rule) };
}

function settingOf(
  definition: ColumnDefinition,
  column: Column,
  isListed: boolean,
): Omit<ColumnInput, 'name'> | undefined {
  const { name, storage, labels, form } = definition;
  const { type, scale = 0 } = storage;
  if (type === 'date' || type === 'time' || type === 'timestamp' || type === 'duration') return { kind: type };
  if (type === 'decimal' && scale > 0) return { kind: 'decimal' };
  if (type !== 'string') return undefined;
  if (labels || isListed) return { kind: 'category' };
  if (isRedrawn(form)) return { kind: 'text' };
  const rows = column.codes.length;
  // A password's hash that many accounts share is common, and still no label to copy.
  if (SECRET.test(name) && !form && new Set(distinctCodes(column)).size < NEAR_UNIQUE * rows)
    return { kind: 'text', words: 1 };
  // Digits in hex or in bits are no numbers.
  if (form === 'binary' || form?.startsWith('bit')) {
    return { kind: new Set(distinctCodes(column)).size * COMMON_PEOPLE > rows ? 'identifier' : 'category' };
  }
  if (rows >= COMMON_PEOPLE || form) return undefined;
  // So few cells may not decide a kind, and would all become labels such as `other-12`.
  const detail = /e-?mail/i.test(name) ? 'email' : NAMED_DETAILS.find((hint) => nameSays(name, hint));
  return detail && { kind: 'personal', detail };
}
