import { mixedValues } from '../../../table/cell-types.js';
import { compactJson } from '../../../table/nested.js';
import type { Storage } from '../../../table/storage.js';
import type { Table } from '../../../table/table.js';
import { isJsonLines } from '../../paths.js';

/** A key with its colon, and the index of its column or the members of its object. */
interface Member {
  readonly key: string;
  readonly value: number | Member[];
}

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** One object per line, as JSON Lines or inside one list. */
export async function* writeJson(first: Table, blocks: AsyncIterable<Table>, path: string): AsyncGenerator<string> {
  const [open, between, close] = isJsonLines(path) ? ['', '\n', '\n'] : ['[\n', ',\n', '\n]\n'];
  const members = membersOf([...first.names.entries()], first.layout.objects ?? []);
  let started = false;
  yield open;
  for await (const { columns, rowCount } of blocks) {
    if (rowCount === 0) continue;
    const cells = columns.map((column) => mixedValues(column, spell));
    const rows = Array.from({ length: rowCount }, (_, row) => spellObject(members, cells, row));
    yield (started ? between : '') + rows.join(between);
    started = true;
  }
  yield close;
}

/** Puts columns such as `address.city` back into the objects that they were read from. `prefix` is the path so far. */
function membersOf(columns: readonly [number, string][], objects: readonly string[], prefix = ''): Member[] {
  const groups = new Map<string | number, [number, string][]>();
  for (const [index, name] of columns) {
    // An object is listed before those inside it.
    const key = objects.find((path) => path.length >= prefix.length && name.startsWith(`${path}.`)) ?? index;
    groups.set(key, [...(groups.get(key) ?? []), [index, name]]);
  }
  const keyOf = (path: string) => `${JSON.stringify(path.slice(prefix.length))}:`;
  return Array.from(groups, ([group, inside]) =>
    typeof group === 'number'
      ? { key: keyOf(inside[0][1]), value: group }
      : { key: keyOf(group), value: membersOf(inside, objects, `${group}.`) },
  );
}

function spellObject(members: readonly Member[], cells: readonly (string | null)[][], row: number): string {
  const spelled = members.map(
    ({ key, value }) => key + (typeof value === 'number' ? cells[value][row] : spellObject(value, cells, row)),
  );
  return `{${spelled.join(',')}}`;
}

/** Numbers keep their digits. JSON has no infinity, so that is a string. */
function spell(cell: string, { type }: Storage): string {
  if (type === 'boolean') return cell.toLowerCase();
  if (type === 'json') return compactJson(cell);
  if (type !== 'integer' && type !== 'float' && type !== 'decimal') return JSON.stringify(cell);
  if (JSON_NUMBER.test(cell)) return cell;
  return JSON.stringify(Number.isFinite(Number(cell)) ? Number(cell) : cell);
}
