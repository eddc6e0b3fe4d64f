// How an output is cut into parts that each hold whole subjects.
import { sum } from '../math/arrays.js';
import { ownerOf, tableIn } from '../schema/related/structure.js';
import type { RelatedContents, TablePlan } from './contents.js';
import { isCopied, isPersonal } from './links.js';

/** A part has about so many cells, which bounds memory. Smaller ones suit workers, but would split up a shared table's rows. */
const PART_CELLS = { withShared: 2_500_000, alone: 800_000 };

/** The parts of one output. */
export interface Parts {
  /** How many times the shared tables are drawn. */
  readonly copies: number;
  readonly partsEach: number;
  readonly count: number;
  /** The tables that a part which is passed over need only count. */
  readonly counted: readonly string[];
}

/** As few copies and parts as keep each within its cells. A total over all subjects needs them in one part. */
export function partsFor(contents: RelatedContents, subjects: number): Parts {
  const { tables, drawn: structure } = contents;
  const scale = subjects / subjectOf(contents).rows;
  const hasShared = tables.some((plan) => !plan.cells && !isPersonal(tableIn(structure, plan.name)));
  const cells = PART_CELLS[hasShared ? 'withShared' : 'alone'];
  const isOwn = (name: string) => isPersonal(tableIn(structure, name));
  const cellsOf = (plans: readonly TablePlan[]) => sum(plans.map(({ rows, domains }) => rows * (domains.length + 2)));
  const copies = Math.min(Math.ceil((scale * cellsOf(tables.filter((plan) => !plan.cells))) / cells), Math.ceil(scale));
  const isWhole = tables.some(({ name, totals }) => !isOwn(name) && totals.some(({ table }) => isOwn(table)));
  const personalCells = (scale / copies) * cellsOf(tables.filter(({ name }) => isOwn(name)));
  const partsEach = isWhole ? 1 : Math.ceil(personalCells / cells);
  const areApart = partsEach === 1 || !hasShared;
  return { copies, partsEach, count: copies * partsEach, counted: areApart ? countedTables(contents) : [] };
}

export function subjectOf({ tables, drawn }: Pick<RelatedContents, 'tables' | 'drawn'>): TablePlan {
  return tables.find(({ name }) => name === drawn.subject) as TablePlan;
}

/**
 * The last tables, which a part that is passed over need only count: they own none, and keep no key from one part to the
 * next. They are usually most of the work.
 */
function countedTables({ tables, drawn: structure }: RelatedContents): string[] {
  const isLocal = (name: string) => !isCopied(tableIn(structure, name));
  const mustBeDrawn = ({ name, schema }: TablePlan) => {
    const about = tableIn(structure, name);
    const linksIn = (key: readonly string[], how: 'some' | 'every') =>
      about.links.filter(({ columns }) => columns[how]((column) => key.includes(column)));
    const spansParts = (key: readonly string[]) =>
      linksIn(key, 'some').length > 0 &&
      !linksIn(key, 'every').some(({ parent }) => parent !== name && isLocal(parent));
    return (
      !isPersonal(about) ||
      structure.tables.some((other) => ownerOf(structure, other.name)?.table === name) ||
      schema.rules.some(({ kind }) => kind === 'unique') ||
      [about.key ?? [], ...about.unique].some(spansParts)
    );
  };
  return tables.slice(tables.findLastIndex(mustBeDrawn) + 1).map(({ name }) => name);
}
