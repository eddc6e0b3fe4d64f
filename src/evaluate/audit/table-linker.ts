import type { TaskOptions } from '../../base/task.js';
import { isWorthWorker, runBeside } from '../beside.js';
import { type FeatureTable, rowCount } from '../compared-tables.js';
import type { MeasureOptions } from '../metric.js';
import { calibrateLinks, type RealTables } from '../privacy/copies.js';

/** Gives the function that links one table after another to the real one, with `others` beside it where that is quicker. */
export function tableLinker(sides: RealTables, options: MeasureOptions) {
  let calibrated: ReturnType<typeof calibrateLinks> | undefined;
  let isFirst = true;
  return async <Others>(synthetic: FeatureTable, others: (task?: TaskOptions) => Promise<Others>) => {
    // A worker keeps nothing for the next table, so it takes only one that is large enough to be the only one.
    const rows = rowCount(synthetic);
    const isBeside = isFirst && 2 * rows >= rowCount(sides.real) && isWorthWorker(rows * synthetic.length, options);
    isFirst = false;
    if (isBeside) return runBeside('linkage', { ...sides, synthetic }, options, others);
    calibrated ??= calibrateLinks(sides, options);
    const { linker, honest } = await calibrated;
    return [{ honest, links: await linker.link(synthetic) }, await others()] as const;
  };
}
