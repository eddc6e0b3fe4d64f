import type { Json } from './json-cursor.js';

export interface FoundRows {
  /** Each is an object, or a list below a list of names. */
  readonly rows: Json[];
  /** The path of the list that holds the rows, if the document wraps one. */
  readonly key?: string;
  /** Something else in the document is long enough to be the table. */
  readonly hasOtherCandidate?: boolean;
}

/** A list or an object with this many members could be a table to learn from. */
const CANDIDATE_ROWS = 20;

/** The rows in a document that is not itself a list of rows. */
export function findRows(document: Map<string, Json>): FoundRows {
  const [names, data] = [document.get('columns'), document.get('data') ?? document.get('rows')];
  if (Array.isArray(names) && Array.isArray(data) && data.every(Array.isArray)) return { rows: [names, ...data] };
  const wrapped = longestList(document, '');
  if (wrapped) return { ...wrapped, hasOtherCandidate: hasOtherCandidate(document, wrapped.rows) };
  const members = [...document.values()];
  if (members.every(Array.isArray) && members.every((list) => list.length === members[0].length)) {
    return { rows: transpose(document, (list) => (list as Json[]).entries()) };
  }
  if (!members.every((member) => member instanceof Map)) return { rows: [document] };
  // pandas writes {column: {row number: cell}} by default; otherwise each member is a row under its id.
  const byColumn = members.every((member) => [...member.keys()].every((key) => /^\d+$/.test(key)));
  return { rows: byColumn ? transpose(document, (cells) => cells as Map<string, Json>) : members };
}

function longestList(object: Map<string, Json>, prefix: string): { rows: Json[]; key: string } | undefined {
  let longest: ReturnType<typeof longestList>;
  for (const [name, member] of object) {
    const key = prefix + name;
    const isRows = Array.isArray(member) && member.length > 0 && member.every((item) => item instanceof Map);
    const found = member instanceof Map ? longestList(member, `${key}.`) : isRows && { rows: member, key };
    if (found && found.rows.length > (longest?.rows.length ?? 0)) longest = found;
  }
  return longest;
}

function hasOtherCandidate(value: Json, rows: Json[]): boolean {
  if (Array.isArray(value)) return value !== rows && value.length >= CANDIDATE_ROWS;
  if (!(value instanceof Map)) return false;
  return value.size >= CANDIDATE_ROWS || [...value.values()].some((member) => hasOtherCandidate(member, rows));
}

function transpose(columns: Map<string, Json>, cellsOf: (column: Json) => Iterable<[string | number, Json]>): Json[] {
  const rows = new Map<string | number, Map<string, Json>>();
  for (const [name, column] of columns) {
    for (const [row, cell] of cellsOf(column)) rows.set(row, (rows.get(row) ?? new Map()).set(name, cell));
  }
  return [...rows.values()];
}
