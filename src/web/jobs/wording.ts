// The library's messages and remedies name options and commands. Here they name the page's controls.
import { InputError, respellOptions } from '../../base/errors.js';
import { RELATED_REMEDIES, REMEDIES } from '../../evaluate/problems/wording.js';
import { flagFor } from '../../report/flags.js';
import type { Failure, Slot } from '../protocol.js';

const CONTROLS: Readonly<Record<string, string>> = {
  encoding: 'Text encoding',
  delimiter: 'Separator',
  header: 'First row',
  sheet: 'Sheet',
  table: 'Only this table',
  schema: 'Kind',
  entity: 'Who the people are',
  subject: 'Who the people are',
  public: 'Public',
  learnText: 'Learn text',
  drop: 'Leave out',
  keep: 'Copy this table as it is',
  rows: 'Number of rows',
  subjects: 'Number of people',
  where: 'Conditions',
  target: 'Column to predict',
  epsilon: 'Differential privacy',
  effort: 'Effort',
  holdout: 'Held-out real rows',
};

/** Phrases that make sense only to someone who types options or edits a schema file. */
const REWORDINGS: readonly [pattern: RegExp, words: string][] = [
  [/`header` or `header: false`/, '`header`'],
  [/name its encoding, as in `encoding: (\S+)`/, 'choose its `encoding`, such as $1'],
  [
    /The schema gives column (".*") the kind .* that way\. Change its .*/s,
    'No cell of $1 can be read as that kind. Choose another.',
  ],
  [/ Set "histories": false in a schema file[^.]*\./, ''],
  [/ unless it was fitted with `keepRare`|, which `tables` can add|, or give a `query`|: give `holdout`/, ''],
  [/ Give "kind" and .* in a `publicSchema`\./, ''],
  [/Give the path of a file/, 'Choose another file'],
  [/give `public(: '[^`]*')?`/, 'set its use to `public`'],
];

const HARDER = 'make the table again with “Effort” set to Best';
const PEOPLE = 'If a person has several rows, check “Who the people are”.';

/** By the keys of the library's remedies. One that is not here keeps its words. */
const PLAIN_REMEDIES: Partial<Record<keyof typeof REMEDIES, string>> = {
  refit: `If this matters to you, ${HARDER}.`,
  column: `Check that the column has the right kind, and ${HARDER}.`,
  rule: 'Make the table with Synthloom, and leave this rule switched on.',
  group: `Make more of these rows by adding a condition, or ${HARDER}.`,
  effects: `Check any finding on the real rows, or ${HARDER}.`,
  copies: `Make the table again with differential privacy. ${PEOPLE}`,
  identifiers:
    'Delete the column from the synthetic table, or make the table with Synthloom, which replaces identifiers, names and free text.',
  runs: 'Delete the column from the synthetic table, or make the table with Synthloom and without “Learn text”.',
  words: 'Make the table with Synthloom, which learns no word that under five people use.',
  text: `Check any finding on the real texts, or ${HARDER}.`,
  attack: `Make the table again with differential privacy, or with “Effort” set to Quick. ${PEOPLE}`,
  noise:
    'The noise of differential privacy blurs this. Leave out columns that you do not need, or choose a lighter level.',
  holdout: 'Check again, with held-out rows that are a random part of the same data.',
  keys: 'Make all the tables together with Synthloom, which keeps every link valid.',
  related: 'Make all the tables together with Synthloom. If it made these, try “Effort” set to Best.',
};

/** Related tables cannot have differential privacy. */
const FOR_SEVERAL: typeof PLAIN_REMEDIES = {
  copies: 'Check that “Who the people are” names the right table, and make the tables again with Synthloom.',
  attack:
    'Check that “Who the people are” names the right table, and make the tables again with “Effort” set to Quick.',
  group: PLAIN_REMEDIES.refit,
};

/** An input that could not be read, with the place where it was dropped. */
export class SlotError extends InputError {
  constructor(
    readonly slot: Slot,
    cause: InputError,
  ) {
    super(cause.code, cause.message, { cause });
  }
}

/** An option that the page has no control for is named by its flag. */
export function plainly(text: string): string {
  const reworded = REWORDINGS.reduce((rest, [pattern, words]) => rest.replace(pattern, words), text);
  return respellOptions(reworded, (mention) => {
    const { option, value } = mention;
    return Object.hasOwn(CONTROLS, option) ? `“${CONTROLS[option]}”${value ? `: ${value}` : ''}` : flagFor(mention);
  });
}

export function plainRemedy(remedy: string, kind: keyof typeof RELATED_REMEDIES | undefined): string {
  const replaced = kind ? RELATED_REMEDIES[kind] : {};
  const words = { ...PLAIN_REMEDIES, ...(kind === 'tables' && FOR_SEVERAL) };
  const key = (Object.keys(words) as (keyof typeof words)[]).find((each) =>
    [REMEDIES[each], replaced[REMEDIES[each]]].includes(remedy),
  );
  return (key && words[key]) ?? plainly(remedy);
}

/** The message, and what the page needs to put it beside the control that mends it. */
export function failureOf(error: InputError, message: string): Failure {
  const [, table, question, name] =
    /^(?:In the table "(.*?)": )?(The dates in .*) Say which in a schema file .*\{"name": (".*"), "dayFirst"/s.exec(
      message,
    ) ?? [];
  if (question) return { message: question, dates: { table, name: JSON.parse(name) } };
  const isCondition =
    error.code === 'option' && /condition|compared with|that the model holds|never missing/.test(message);
  return {
    message: plainly(message),
    option: isCondition ? 'where' : error.option,
    slot: error instanceof SlotError ? error.slot : undefined,
  };
}
