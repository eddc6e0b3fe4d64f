import { z } from 'zod';
import { generatorNamed } from '../generators/registry.js';
import { damaged, newer } from '../io/model-container.js';
import { checked } from '../model/contents.js';
import { migrateParts } from '../model/migrations.js';
import { ownerOf, type Structure, tableIn } from '../schema/related/structure.js';
import {
  type FarColumn,
  type Path,
  RELATED_VERSION,
  type RelatedContents,
  relatedShape,
  type TablePlan,
} from './contents.js';
import { echoName } from './echoes.js';
import { isCopied, labelName, sourceName, tableAt, traitName } from './links.js';
import { changeName, movesOf, startName, usualName } from './moves.js';

const outlineShape = z.looseObject({ version: z.int().min(1), tables: z.array(z.unknown()) });

/** Brings the saved contents of a model of related tables up to date, and checks them. */
export async function openRelated(saved: unknown, fileName: string): Promise<RelatedContents> {
  const outline = checked(outlineShape, saved, fileName);
  if (outline.version > RELATED_VERSION) throw newer(fileName);
  const tables = await Promise.all(outline.tables.map((table) => migrateParts(table, fileName)));
  const contents = checked(relatedShape, { ...outline, tables }, fileName);
  if (!isJoined(contents)) throw damaged(fileName, 'its tables and links do not match');
  const misfit = contents.tables.find((plan) => !fits(contents, plan));
  if (misfit) throw damaged(fileName, `what it holds of the table "${misfit.name}" does not fit together`);
  for (const { generator } of contents.tables) {
    if (generator.state !== undefined)
      generator.state = checked((await generatorNamed(generator.name)).state, generator.state, fileName);
  }
  return contents;
}

/** Whether the structures name only tables, columns and links that are there, and each owner is drawn first. */
function isJoined({ structure, drawn, tables }: RelatedContents): boolean {
  const names = tables.map(({ name }) => name);
  const has = (table: string, columns: readonly string[]) =>
    columns.every((column) => tables[names.indexOf(table)]?.header.some(({ name }) => name === column));
  const isClosed = ({ subject, tables: all }: Structure) =>
    all.some(({ name, role }) => name === subject && role === 'subject') &&
    all.every(
      ({ name, links, owner }) =>
        names.includes(name) &&
        (!owner || all.find((one) => one.name === owner.table)?.links[owner.link]) &&
        links.every(
          ({ columns, parent, references }) =>
            columns.length === references.length && has(name, columns) && has(parent, references),
        ),
    );
  return (
    isClosed(structure) &&
    isClosed(drawn) &&
    names.length === drawn.tables.length &&
    names.every((name, turn) => names.indexOf(ownerOf(drawn, name)?.table ?? '') < turn)
  );
}

/** Whether every path of a plan leads to a table, and every column and feature that it names is there. */
function fits({ drawn, tables }: RelatedContents, plan: TablePlan): boolean {
  const about = tableIn(drawn, plan.name);
  const planOf = (table?: string) => tables.find(({ name }) => name === table);
  const end = (path: Path, from = plan.name) => planOf(tableAt(drawn, from, path));
  const has = (of: TablePlan | undefined, column: string) =>
    of !== undefined && [...of.header, ...of.schema.columns].some(({ name }) => name === column);
  const leads = ({ path, column }: FarColumn, from?: string) => has(end(path, from), column);
  const hasFeature = (feature: string, of = plan) => of.domains.some(({ name }) => name === feature);
  const { cells, header } = plan;
  if (isCopied(about) || cells)
    return isCopied(about) && cells?.length === header.length && cells.every(({ length }) => length === plan.rows);
  return (
    plan.leading + plan.own <= plan.domains.length &&
    plan.given.every(({ name, path = [], column }) => has(plan, name) && leads({ path, column })) &&
    plan.inherited.every(({ from }) => leads(from)) &&
    movesOf(plan).every(
      (move) =>
        [move.column, move.anchor ?? [], move.after, move.before].flat().every((name) => has(plan, name)) &&
        [startName(move), changeName(move)].every((name) => hasFeature(name)),
    ) &&
    plan.echoes.every(
      (echo) =>
        tables.slice(0, tables.indexOf(plan) + 1).some(({ name }) => name === echo.table) &&
        hasFeature(echoName(echo)) &&
        echo.pairs.every(({ own, theirs }) => has(plan, own) && has(planOf(echo.table), theirs)),
    ) &&
    plan.usual.every(({ column, by }) => has(plan, column) && hasFeature(by) && hasFeature(usualName(column))) &&
    plan.nearKeys.every(
      ({ columns, links }) => columns.every((name) => has(plan, name)) && links.every((link) => link in about.links),
    ) &&
    plan.totals.every(
      ({ column, table, link, factors }) =>
        has(plan, column) && end([link], table) === plan && factors.every((name) => has(planOf(table), name)),
    ) &&
    plan.references.every(({ link, isLate, paths, apart, agreements, bounds, since, traits, pair = [] }) => {
      const parent = end([link]);
      return (
        parent !== undefined &&
        (isLate || tables.indexOf(parent) < tables.indexOf(plan)) &&
        hasFeature(sourceName(about, link)) &&
        (!parent.cells || hasFeature(labelName(about, link))) &&
        paths.every((path) => (isLate ? end(path, parent.name) === plan : end(path) === parent)) &&
        [...apart, ...pair.map((one) => [one])].every((path) => end(path) === parent) &&
        agreements.every(({ own, theirs }) => leads(own) && leads(theirs, parent.name)) &&
        bounds.every(({ own, theirs }) => has(plan, own) && has(parent, theirs)) &&
        (since === undefined || has(parent, since)) &&
        traits.every((trait) => hasFeature(trait, parent) && hasFeature(traitName(about, link, trait)))
      );
    })
  );
}
