import { InputError } from '../../base/errors.js';
import { parseSchema } from '../../schema/schema.js';
import type { FitOptions } from '../options.js';

export const DEFAULT_DELTA = 1e-6;

/** The `source` of a schema that was taken out of a model without a guarantee. */
export const FROM_PLAIN_MODEL = 'model';

export const OUTSIDE_GUARANTEE =
  'This evaluation reads the real rows without noise, so it is outside the privacy guarantee: do not release it, or ' +
  'choose between fits by it. No rows were held out, so its figures compare with the rows that were fitted.';

const REFUSED = {
  schema:
    '`schema` does not combine with `epsilon`, because a schema that was made from the table tells about its rows. ' +
    'If yours is public knowledge, pass it as `publicSchema`.',
  public: '`public` does not combine with `epsilon`. List the public "categories" of a column in a `publicSchema`.',
  keepRare: '`keepRare` does not combine with `epsilon`, which can release no rare value.',
  learnText: '`learnText` does not combine with `epsilon`, because the guarantee does not cover a language model.',
  maxSeconds:
    '`maxSeconds` does not combine with `epsilon`: the noise is sized for a number of steps that is fixed ' +
    'beforehand. Use `effort: quick` or `settings.steps: N`.',
  checkpoint: '`checkpoint` does not combine with `epsilon`, because a checkpoint is not covered by the guarantee.',
} as const;

/** Refuses options that would void a guarantee, or suggest one where there is none. */
export function checkPrivacyOptions(options: FitOptions): void {
  if (options.epsilon === undefined) {
    if (options.delta === undefined && options.publicSchema === undefined) return;
    throw new InputError('option', `${options.publicSchema ? '`publicSchema`' : '`delta`'} needs \`epsilon\`.`);
  }
  const hasText =
    options.learnText?.length ||
    parseSchema(options.publicSchema ?? {}, 'the public schema').columns?.some(({ learned }) => learned);
  const asked = { ...options, learnText: hasText };
  for (const [key, message] of Object.entries(REFUSED)) {
    if (asked[key as keyof typeof REFUSED]) throw new InputError('option', message);
  }
}

/** Refuses to let the real table decide which rows of a private model are released. */
export function refuseAuditIfPrivate(isPrivate: boolean, audit: unknown): void {
  if (!isPrivate || !audit) return;
  throw new InputError(
    'option',
    '`audit` does not combine with a model fitted with `epsilon`: dropping the rows that lie near real ones shows ' +
      'where those are, which voids the guarantee. Leave it out.',
  );
}
