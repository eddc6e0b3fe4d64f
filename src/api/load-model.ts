import { InputError } from '../base/errors.js';
import { Domain } from '../encode/domain.js';
import { damaged, unpackContainer } from '../io/model-container.js';
import { readBytes } from '../io/paths.js';
import { checkContents, type ModelContents } from '../model/contents.js';
import { migrate } from '../model/migrations.js';
import { withHistories } from '../related/flat/contents.js';
import { featureMap } from '../rules/feature-map.js';
import type { Database } from '../table/database.js';
import { Table } from '../table/table.js';
import type { DatabaseModel } from './database-model.js';
import { Model } from './model.js';

/** Opens a model of related tables, as `loadModel<Database>(path)`. The type is not checked: the file decides. */
export async function loadModel<Tables extends Database = never>(
  path: IfDatabase<Tables, string>,
): Promise<DatabaseModel>;
export async function loadModel<Row = unknown>(path: string): Promise<Model<Row>>;
export async function loadModel(path: string): Promise<Model | DatabaseModel> {
  return loadEitherModel(path);
}

/** Keeps an overload from calls with no type argument, or with `any`. */
type IfDatabase<Type, Then> = [Type] extends [never] ? never : 0 extends 1 & Type ? never : Then;

export async function loadEitherModel(path: string): Promise<Model | DatabaseModel> {
  return unpackModel(await readBytes(path), path);
}

/** The model in a file's bytes. `path` is what messages call them. */
export async function unpackModel(bytes: Buffer, path: string): Promise<Model | DatabaseModel> {
  const { related } = Object(unpackContainer(bytes, path));
  if (related !== undefined) {
    const { DatabaseModel } = await import('./database-model.js');
    const { openRelated } = await import('../related/open.js');
    return new DatabaseModel(await openRelated(related, path));
  }
  const header = await migrate(bytes, path);
  const contents = await checkContents(header, path);
  await checkAgreement(contents, path);
  return new Model(await withHistories(contents, header, path));
}

/** Parts that are each valid may still not belong together. */
async function checkAgreement({ schema, domains, generator }: ModelContents, path: string): Promise<void> {
  const storage = { type: 'text' } as const;
  const noRows = new Table(
    schema.columns.map(({ name }) => ({ name, storage, entries: [], codes: new Uint32Array() })),
  );
  const features = await featureMap(schema)
    .then((map) => map.encode(noRows))
    .catch((error) => {
      throw error instanceof InputError ? damaged(path, 'its schema contradicts itself') : error;
    });
  const outline = (list: readonly { name: string; kind: string }[]) => JSON.stringify(list, ['name', 'kind']);
  if (outline(features) !== outline(domains)) throw damaged(path, 'its features do not match its schema');
  if (generator.state === undefined && domains.some((data) => new Domain(data).varies)) {
    throw damaged(path, 'it lacks what its generator learned');
  }
}
