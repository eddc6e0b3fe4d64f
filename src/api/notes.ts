import type { TaskOptions } from '../base/task.js';

/** Several fits of one table would otherwise repeat the notes about it. */
export function onceEach(onNote: TaskOptions['onNote']): (note: string) => void {
  const seen = new Set<string>();
  return (note) => {
    if (!seen.has(note)) onNote?.(note);
    seen.add(note);
  };
}
