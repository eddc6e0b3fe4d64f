import { z } from 'zod';
import { domainShape } from '../encode/domain.js';
import { generatorNamed, MODEL_NAMES } from '../generators/registry.js';
import { damaged, newer } from '../io/model-container.js';
import { lossCurveShape } from '../nn/train.js';
import { ledgerShape } from '../privacy/ledger.js';
import { schemaShape } from '../schema/schema.js';
import { layoutShape } from '../table/layout.js';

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
});

/** Everything that a model file holds. */
export type ModelContents = z.infer<typeof contentsShape>;

export async function checkContents(unpacked: unknown, fileName: string): Promise<ModelContents> {
  const contents = checked(contentsShape, unpacked, fileName);
  const { name, version, state } = contents.generator;
  const generator = MODEL_NAMES.some((known) => known === name) ? await generatorNamed(name) : undefined;
  if (!generator || version > generator.version) throw newer(fileName);
  if (state !== undefined) contents.generator.state = checked(generator.state, state, fileName);
  return contents;
}

export function checked<Value>(shape: z.ZodType<Value>, value: unknown, fileName: string): Value {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  const { issues } = result.error;
  if (issues.some(({ message }) => message.includes('newer release'))) throw newer(fileName);
  throw damaged(fileName, `"${issues[0].path.join('.')}" is not valid`);
}
