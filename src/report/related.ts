import type { CopySearch, Evaluation, Related, RelatedRule, TableResult } from '../evaluate/result.js';
import { beyondChance, type Listing, MOST_LISTED, pairOf } from './listings.js';
import { count, figure, NO_FIGURE, nameOf, referenceTitle } from './wording.js';

export const ROLES: Readonly<Record<TableResult['role'], string>> = {
  subject: 'the subjects',
  owned: 'subjects’ own',
  shared: 'shared',
  codes: 'code list',
  kept: 'kept',
};

const SEARCHES: Readonly<Record<CopySearch['by'], string>> = {
  subjects: 'Whole subjects',
  rows: 'Single rows',
  runs: 'Runs of rows',
};

/** The tables with their sizes, and how many rows each parent has. */
export function structureListings({ related }: Evaluation): Listing[] {
  if (!related) return [];
  const { kind, tables, links } = related;
  const sizes: Listing = {
    title: 'Tables',
    heads: ['Table', 'Role', 'Real rows', 'Synthetic'],
    rows: tables
      .toSorted((a, b) => Number(b.role === 'subject') - Number(a.role === 'subject') || b.rows.real - a.rows.real)
      .map(({ name, role, rows }) => ({
        title: nameOf(name),
        cells: [ROLES[role], count(rows.real), count(rows.synthetic)],
      })),
  };
  const excess = ({ children }: Related['links'][number]) => children?.difference?.beyondChance ?? -Infinity;
  const children: Listing = {
    title: kind === 'tables' ? 'Children per parent' : 'Rows per person',
    meaning: 'The mean number of rows, and the share of parents whose number would have to change.',
    heads: ['Rows', 'Real', 'Synthetic', 'Off by', 'Chance'],
    rows: links
      .filter((link) => link.children)
      .sort((a, b) => excess(b) - excess(a) || 0)
      .map((link) => ({
        title: linkTitle(related, link),
        cells: [
          ...[link.mean.real, link.mean.synthetic].map((rows) => meanRows(rows)),
          ...(['size', 'chance'] as const).map((key) => figure(link.children?.difference?.[key] ?? null, 'percent')),
        ],
      })),
  };
  return kind === 'tables' ? [sizes, children] : [children];
}

export function meanRows(rows: number): string {
  return rows.toLocaleString('en', { maximumSignificantDigits: 3 });
}

/** Such as `orders per row of customers`. Two links between the same tables are told apart by their keys. */
export function linkTitle({ kind, subject, links }: Related, link: Related['links'][number]): string {
  if (kind === 'histories') return `Rows per ${nameOf(subject)}`;
  const hasTwin = links.some((other) => other !== link && other.table === link.table && other.parent === link.parent);
  const key = hasTwin ? `, by ${link.columns.map(nameOf).join(', ')}` : '';
  return `${nameOf(link.table)} per row of ${nameOf(link.parent)}${key}`;
}

/** Keys, rules between rows, and relations across tables and time. */
export function betweenRowsListings({ related }: Evaluation): Listing[] {
  if (!related) return [];
  const { rules, relations, relationsTested } = related;
  const broken = (title: string, meaning: string, kinds: readonly RelatedRule['kind'][], none: string): Listing => {
    const own = rules.filter(({ kind }) => kinds.includes(kind));
    return {
      ...{ title, meaning, heads: ['Rule', 'Real', 'Synthetic'] },
      rows: beyondChance(own).map((index) => ({
        title: own[index].rule,
        cells: [own[index].real, own[index].synthetic].map((share) => figure(100 * share, 'percent')),
      })),
      none: own.length > 0 ? `${none} (${count(own.length)} checked).` : undefined,
    };
  };
  return [
    broken(
      'Broken keys',
      'The share of rows whose key is repeated, orphaned or empty.',
      ['key', 'empty'],
      'No key is repeated, orphaned or empty beyond its real rate',
    ),
    broken(
      'Broken rules between rows',
      'The share of rows that break a rule which ties real rows to their parent, their children or the row before.',
      ['rule', 'time'],
      'None is broken beyond chance',
    ),
    {
      title: related.kind === 'tables' ? 'Relations across tables and time' : 'Relations across time',
      meaning: 'A link is on the scale of a correlation. A gap or change is in % of rows.',
      heads: ['Relation', 'Off by', 'Chance'],
      total: relations.length,
      rows: relations.slice(0, MOST_LISTED).map(({ kind, relation, difference }) => ({
        title: relation,
        cells: [difference.size, difference.chance].map((size) =>
          figure(size, kind === 'change' ? 'percent' : 'share'),
        ),
      })),
      none: relationsTested > 0 ? `None is worse than chance (${count(relationsTested)} checked).` : undefined,
    },
  ];
}

export function rowDetectionListings(evaluation: Evaluation): Listing[] {
  const { related } = evaluation;
  if (!related) return [];
  const detected = related.tables.flatMap(({ name, detection }) => (detection ? { name, ...detection } : []));
  return [
    {
      title: 'Detection of rows in context',
      meaning: 'The AUC of a classifier that sees a row beside its parent and the row before; 0.5 is guessing.',
      heads: ['Rows', 'Synthetic', referenceTitle(evaluation)],
      rows: detected
        .sort((a, b) => (b.auc.value ?? 0) - (a.auc.value ?? 0))
        .map(({ name, auc, giveaways }) => {
          const by = giveaways.slice(0, 2).map((giveaway) => nameOf(giveaway.name));
          const title = related.kind === 'tables' ? nameOf(name) : 'All rows';
          return {
            title: by.length > 0 ? `${title}, mostly by ${by.join(' and ')}` : title,
            cells: pairOf(auc, 'auc'),
          };
        }),
    },
  ];
}

export function copySearchListings({ related }: Evaluation): Listing[] {
  if (!related) return [];
  return [
    {
      title: 'Searches for copied subjects',
      meaning: 'How many real people are matched, by the kind of match that came nearest to showing a leak.',
      heads: ['Search', 'People', 'By chance', 'Leak'],
      rows: related.copies.map(({ table, by, people, chance, established }) => ({
        title: SEARCHES[by] + (related.kind === 'tables' && by !== 'subjects' ? ` of ${nameOf(table)}` : ''),
        cells: [count(people), people > 0 ? chance.toFixed(1) : NO_FIGURE, established ? 'yes' : 'no'],
      })),
    },
  ];
}
