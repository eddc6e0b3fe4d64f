import type { Session } from './session.js';

export interface Entry {
  readonly kind: 'table' | 'view' | 'sequence' | 'function' | 'procedure' | 'trigger';
  readonly name: string;
  /** A trigger's table. */
  readonly owner: string | null;
}

const QUERIES = [
  `SELECT CASE table_type WHEN 'VIEW' THEN 'view' WHEN 'SEQUENCE' THEN 'sequence' ELSE 'table' END AS kind, table_name AS name
    FROM information_schema.tables WHERE table_schema = database() ORDER BY table_name`,
  `SELECT lower(routine_type) AS kind, routine_name AS name FROM information_schema.routines
    WHERE routine_schema = database() AND routine_type IN ('FUNCTION', 'PROCEDURE') ORDER BY routine_name`,
  `SELECT 'trigger' AS kind, trigger_name AS name, event_object_table AS owner FROM information_schema.triggers
    WHERE trigger_schema = database() ORDER BY action_order, trigger_name`,
];

/** All that the session's database holds. */
export async function listContents(session: Session): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const query of QUERIES) entries.push(...(await session.rows<Entry>(query)));
  return entries;
}
