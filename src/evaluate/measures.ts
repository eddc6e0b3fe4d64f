import { InputError } from '../base/errors.js';
import { nearestName } from '../base/options.js';
import { ASPECTS, type Aspect, MEASURES, type Measure } from './aspects.js';
import { METRIC_KEYS, METRICS, type MetricKey } from './catalogue.js';
import { unmeasuredAll } from './metric.js';
import type { Measurements } from './result.js';

/** A measure, an aspect for all the measures that it is graded by, or a metric for the measure that gives it. */
export type MeasureName = Measure | Aspect | MetricKey;

/** What the tables have. A measure of what they lack costs nothing, so it never counts as left out. */
interface Contents {
  readonly hasHoldout: boolean;
  readonly hasText: boolean;
}

/** The measures that `names` neither picks nor needs. Without names, none. */
export function leftOutBy(names: readonly MeasureName[] | undefined, { hasHoldout, hasText }: Contents): Measure[] {
  if (!names) return [];
  const applies = (measure: Measure) => hasText || measure !== 'text';
  // Only detection shows that a holdout is from another population, which would otherwise pass for a leak.
  const control: Measure[] = hasHoldout ? ['detection'] : [];
  const needs: Partial<Record<Measure, Measure[]>> = {
    trend: ['shape'],
    prediction: ['findings'],
    attacks: ['copies'],
    // Short texts coincide, and only the searches of text tell that from copying.
    copies: ['text', ...control],
    text: control,
  };
  const picked = new Set(names.flatMap(measuresNamed).filter(applies));
  for (const measure of picked) for (const needed of needs[measure]?.filter(applies) ?? []) picked.add(needed);
  return MEASURES.filter((measure) => applies(measure) && !picked.has(measure));
}

export function checkMeasureNames(names: readonly string[] = []): void {
  const known: readonly string[] = [...MEASURES, ...ASPECTS, ...METRIC_KEYS];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const nearest = nearestName(unknown, known);
  throw new InputError(
    'option',
    `There is no measure "${unknown}". ${nearest ? `Did you mean "${nearest}"? ` : ''}` +
      `\`measures\` takes ${MEASURES.join(', ')}; an aspect (${ASPECTS.join(', ')}); or the key of a metric.`,
  );
}

/** Those of the measures left out that some aspects are graded by. */
export function leftOutOf(aspects: readonly Aspect[], leftOut: readonly Measure[] = []): Measure[] {
  const needed = aspects.flatMap(measuresOf);
  return leftOut.filter((measure) => needed.includes(measure));
}

/** The measures by which an aspect is graded. Missing groups have no metric, and are found with shapes and trends. */
function measuresOf(aspect: Aspect): Measure[] {
  const measures = METRIC_KEYS.filter((key) => METRICS[key].aspect === aspect).map((key) => METRICS[key].measure);
  if (aspect === 'diversity') measures.push('shape', 'trend');
  return MEASURES.filter((measure) => measures.includes(measure));
}

/** Says in the result what was left out. */
export function markLeftOut(measurements: Measurements, leftOut: readonly Measure[]): Measurements {
  if (leftOut.length === 0) return measurements;
  const keys = METRIC_KEYS.filter((key) => leftOut.includes(METRICS[key].measure));
  const metrics = { ...measurements.metrics, ...unmeasuredAll(keys, 'Left out by `measures`.') };
  return { ...measurements, metrics, leftOut };
}

function measuresNamed(name: MeasureName): Measure[] {
  const aspect = ASPECTS.find((each) => each === name);
  if (aspect) return measuresOf(aspect);
  return [name in METRICS ? METRICS[name as MetricKey].measure : (name as Measure)];
}
