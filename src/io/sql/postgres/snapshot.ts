import type { TaskOptions } from '../../../base/task.js';
import { BATCH_ROWS, type Snapshot } from '../driver.js';
import { resolveTypes } from './column-types.js';
import { readObjects } from './objects.js';
import { Session } from './session.js';
import { readTables } from './tables.js';

export async function openSnapshot(location: string, task: TaskOptions): Promise<Snapshot> {
  const session = await Session.begin(location, 'ISOLATION LEVEL REPEATABLE READ READ ONLY', task);
  return {
    definitions: async () => ({ tables: await readTables(session), objects: await readObjects(session) }),
    async select(query) {
      await session.rows(`DECLARE selection NO SCROLL CURSOR FOR ${query}`);
      const fetch = () => session.texts(`FETCH ${BATCH_ROWS} FROM selection`);
      const first = await fetch();
      const types = await resolveTypes(
        session,
        first.fields.map((field) => ({ oid: field.dataTypeID, modifier: field.dataTypeModifier })),
      );
      async function* rows() {
        for (let batch = first.rows; batch.length > 0; batch = (await fetch()).rows) yield batch;
        await session.rows('CLOSE selection');
      }
      const columns = first.fields.map(({ name }, index) => ({
        name,
        type: types[index].base,
        sql: '',
        ...types[index].facts,
      }));
      return { columns, rows: rows() };
    },
    [Symbol.asyncDispose]: () => session[Symbol.asyncDispose](),
  };
}
