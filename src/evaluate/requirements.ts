import { InputError } from '../base/errors.js';
import { METRIC_KEYS, type MetricKey } from './catalogue.js';
import type { Evaluation } from './result.js';

const TESTS = {
  '<=': (value: number, bound: number) => value <= bound,
  '>=': (value: number, bound: number) => value >= bound,
  '<': (value: number, bound: number) => value < bound,
  '>': (value: number, bound: number) => value > bound,
};

/** A bound on one figure, such as `detectionAuc<=0.55`. */
export interface Requirement {
  readonly key: MetricKey;
  readonly test: keyof typeof TESTS;
  readonly bound: number;
}

export function parseRequirement(text: string): Requirement {
  const [, name, test, number] = /^\s*(\w+)\s*([<>]=?)\s*(\S+)\s*$/.exec(text) ?? [];
  if (!Number.isFinite(Number(number))) {
    throw new InputError(
      'option',
      `Cannot read the requirement "${text}". Write it like 'detectionAuc<=0.55', in quotes, with <, <=, > or >=.`,
    );
  }
  const key = METRIC_KEYS.find((candidate) => candidate === name);
  if (!key) throw new InputError('option', `There is no metric "${name}". The metrics are: ${METRIC_KEYS.join(', ')}.`);
  return { key, test: test as Requirement['test'], bound: Number(number) };
}

/** One sentence for each requirement that fails. A figure that could not be measured fails. */
export function unmetRequirements({ metrics }: Evaluation, requirements: readonly Requirement[]): string[] {
  return requirements.flatMap(({ key, test, bound }) => {
    const { value, reason } = metrics[key];
    if (value === null) return [`${key}${test}${bound} could not be checked. ${reason}`];
    return TESTS[test](value, bound)
      ? []
      : [`${key}${test}${bound} is not met: it is ${Number(value.toPrecision(6))}.`];
  });
}
