import { InputError } from '../base/errors.js';
import { Domain } from '../encode/domain.js';
import { damaged } from '../io/model-container.js';
import { readBytes } from '../io/paths.js';
import { checkContents, type ModelContents } from '../model/contents.js';
import { migrate } from '../model/migrations.js';
import { featureMap } from '../rules/feature-map.js';
import { Table } from '../table/table.js';
import { Model } from './model.js';

export async function loadModel<Row = unknown>(path: string): Promise<Model<Row>> {
  const contents = await checkContents(await migrate(await readBytes(path), path), path);
  await checkAgreement(contents, path);
  return new Model(contents);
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
