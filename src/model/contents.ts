import { z } from 'zod';
import { domainShape } from '../encode/domain.js';
import { generatorNamed } from '../generators/registry.js';
import { damaged } from '../io/model-container.js';
import { lossCurveShape } from '../nn/train.js';
import { ledgerShape } from '../privacy/ledger.js';
import { schemaShape } from '../schema/schema.js';
import { layoutShape } from '../table/layout.js';
import { textModelShape } from '../text/contents.js';

const contentsShape = z.object({
  schema: schemaShape,
  layout: layoutShape,
  /** How many rows were fitted, which is how many `sample` gives by default. */
  rows: z.int().positive(),
  keepRare: z.boolean(),
  domains: z.array(domainShape),
  /** The state is absent where no feature varies, so that there was nothing to learn. */
  generator: z.object({ name: z.string(), version: z.int(), state: z.unknown().optional() }),
  curve: lossCurveShape,
  /** Present where the model is differentially private. `rows` is then a noisy count of people. */
  ledger: ledgerShape.optional(),
  texts: z.array(textModelShape).optional(),
});

/** Everything that a model file holds. */
export type ModelContents = z.infer<typeof contentsShape>;

/** Checks a header that `migrate` has brought up to date. */
export async function checkContents(header: unknown, fileName: string): Promise<ModelContents> {
  const contents = checked(contentsShape, header, fileName);
  const { name, state } = contents.generator;
  if (state !== undefined) contents.generator.state = checked((await generatorNamed(name)).state, state, fileName);
  return contents;
}

/** A saved value that has the given shape, or else an error that calls its file damaged. */
export function checked<Value>(shape: z.ZodType<Value>, value: unknown, fileName: string): Value {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  throw damaged(fileName, `"${result.error.issues[0].path.join('.')}" is not valid`);
}
