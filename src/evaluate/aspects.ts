/** What a verdict grades. */
export const ASPECTS = ['fidelity', 'diversity', 'authenticity', 'utility', 'privacy'] as const;

export type Aspect = (typeof ASPECTS)[number];

/** The parts of an evaluation that can be run by themselves. */
export const MEASURES = [
  'shape',
  'trend',
  'rules',
  'detection',
  'rows',
  'findings',
  'prediction',
  'copies',
  'attacks',
  'text',
] as const;

export type Measure = (typeof MEASURES)[number];

/** A poor grade in these aspects is a leak. */
export function isAboutPeople(aspect: Aspect): boolean {
  return aspect === 'privacy' || aspect === 'authenticity';
}

/** These say what a table is good for. */
export const USE_ASPECTS = ASPECTS.filter((aspect) => !isAboutPeople(aspect));
