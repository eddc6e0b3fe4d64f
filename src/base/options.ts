import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { InputError } from './errors.js';
import type { TaskOptions } from './task.js';

/** A check for every option of a call. The type keeps the list complete, so that any other key can be refused. */
export type OptionRules<Options> = { readonly [Key in keyof Required<Options>]: z.ZodType };

/** For an option that is checked where it is read, such as a table or a schema. */
export const checkedLater = z.unknown();

const callback = z.custom((value) => typeof value === 'function', 'Give a function');

export const TASK_RULES: OptionRules<TaskOptions> = {
  signal: z.instanceof(AbortSignal),
  onProgress: callback,
  onNote: callback,
  threads: z.int().min(1).max(1024),
  device: z.enum(['cpu', 'webgpu']),
};

/** Checks the options of a library call, which may come from untyped code. A misspelt one must never be ignored. */
export function checkOptions(options: object, rules: Readonly<Record<string, z.ZodType>>): void {
  const result = z.strictObject(rules).partial().safeParse(options);
  if (result.success) return;
  const [issue] = result.error.issues;
  const [option, ...rest] = issue.path.map(String);
  if (option !== undefined) {
    const place = rest.length > 0 ? ` at "${rest.join('.')}"` : '';
    throw new InputError('option', `The option \`${option}\` is wrong${place}. ${issue.message}.`);
  }
  if (issue.code !== 'unrecognized_keys') throw new InputError('option', 'The options must be an object.');
  const [unknown] = issue.keys;
  const known = Object.keys(rules);
  const nearest = nearestName(unknown, known);
  const advice = nearest ? `Did you mean \`${nearest}\`?` : `This call takes: ${known.join(', ')}.`;
  throw new InputError('option', `There is no option "${unknown}". ${advice}`);
}

/** Those of the options that `rules` lists, for handing on to another call. */
export function pickOptions<Options extends object, Rules extends object>(options: Options, rules: Rules) {
  const picked = Object.entries(options).filter(([key]) => Object.hasOwn(rules, key));
  return Object.fromEntries(picked) as Pick<Options, keyof Options & keyof Rules>;
}

/** The known name that was probably meant: at most half of its letters differ, whatever the case and separators. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const fold = (text: string) => text.slice(0, 100).toLowerCase().replace(/[-_ ]/g, '');
  const gap = (candidate: string) => distance(fold(name), fold(candidate));
  return known.filter((candidate) => gap(candidate) <= candidate.length / 2).sort((a, b) => gap(a) - gap(b))[0];
}
