import { z } from 'zod';
import { generatorNamed } from '../generators/registry.js';
import { newer } from '../io/model-container.js';
import { checked } from '../model/contents.js';
import { migrateParts } from '../model/migrations.js';
import { RELATED_VERSION, type RelatedContents, relatedShape } from './contents.js';

const outlineShape = z.looseObject({ version: z.int().min(1), tables: z.array(z.unknown()) });

/** Brings the saved contents of a model of related tables up to date, and checks them. */
export async function openRelated(saved: unknown, fileName: string): Promise<RelatedContents> {
  const outline = checked(outlineShape, saved, fileName);
  if (outline.version > RELATED_VERSION) throw newer(fileName);
  const tables = await Promise.all(outline.tables.map((table) => migrateParts(table, fileName)));
  const contents = checked(relatedShape, { ...outline, tables }, fileName);
  for (const { generator } of contents.tables) {
    if (generator.state !== undefined)
      generator.state = checked((await generatorNamed(generator.name)).state, generator.state, fileName);
  }
  return contents;
}
