import { z } from 'zod';
import { float64Shape } from '../base/array-shapes.js';
import { domainShape } from '../encode/domain.js';
import { lossCurveShape } from '../nn/train.js';
import { structureShape } from '../schema/related/structure.js';
import { schemaShape } from '../schema/schema.js';
import { catalogueShape } from '../table/catalogue.js';
import { layoutShape } from '../table/layout.js';
import { storageShape } from '../table/storage.js';
import { textModelShape } from '../text/contents.js';

/** A step to a row's owner. Any other step of a path is the index of a link. */
export const OWNER = -1;

/** The way from a row to a row of another table. */
const pathShape = z.array(z.int().min(OWNER));
/** A column at the end of a path. */
const farColumnShape = z.object({ path: pathShape, column: z.string() });

/** A column that is drawn as its change from the row before. */
const moveShape = z.object({
  column: z.string(),
  /** The least and the most that it may be. */
  window: z.tuple([z.number(), z.number()]),
  /** The given column from which a history's first value is counted. */
  anchor: z.string().optional(),
  /** Many histories last to the window's very end, as those of people who are still members do. Each draws whether it does. */
  isCensored: z.boolean().optional(),
  /** Pairs of a number of rows that are left, ascending, and the least time that they nearly ever take. */
  pace: z.array(z.tuple([z.number(), z.number()])),
  /** Given columns that it never precedes, and that it never passes. */
  after: z.array(z.string()),
  before: z.array(z.string()),
});

/** A column that adds up other columns over a history. */
const balanceShape = z.object({
  column: z.string(),
  terms: z.array(z.object({ column: z.string(), sign: z.literal([1, -1]) })),
  /** The terms change their sign in the rows where this column has one of these labels. */
  turn: z.object({ column: z.string(), labels: z.array(z.string().nullable()) }).optional(),
  opensAtZero: z.boolean(),
  /** What may be released of it, to place the balance before a row as context. */
  domain: domainShape,
});

export const PERIODS = ['day', 'week', 'month'] as const;

/** A row with one of these labels is due again one period later. */
const scheduleShape = z.object({
  period: z.enum(PERIODS),
  regular: z.array(z.object({ column: z.string(), labels: z.array(z.string()) })),
});

/** A row's date that is never before its parent's, or with a `side` of −1 never after it. */
const boundShape = z.object({ own: z.string(), theirs: z.string(), side: z.literal([1, -1]) });

/**
 * Some rows repeat cells of one of their owner's rows in an earlier table, as a test has the date of a visit. If it is
 * their own table, they repeat a cousin's.
 */
const echoShape = z.object({
  table: z.string(),
  /** The first pair tells which row it is. */
  pairs: z.array(z.object({ own: z.string(), theirs: z.string() })).min(1),
});

/** A number that most rows with a label share. `values` has one for each label of the feature `by`, or NaN. */
const usualShape = z.object({ column: z.string(), by: z.string(), values: float64Shape });

/** Columns and links on which only a small `share` of the rows agree with an earlier row of their history. */
const nearKeyShape = z.object({ columns: z.array(z.string()), links: z.array(z.int().min(0)), share: z.number() });

/** A link that is not the owner's, and how its rows are chosen. */
const referenceShape = z.object({
  link: z.int().min(0),
  /** The parent is drawn after this table, or is this table. */
  isLate: z.boolean(),
  /** Other ways to the parent, by which some rows get theirs. */
  paths: z.array(pathShape),
  /** A cell that the row reaches, and one that its parent must reach and have the same. */
  agreements: z.array(z.object({ own: farColumnShape, theirs: farColumnShape })),
  /** Ways to a row that is never the parent, as a transfer's sender is not its recipient. */
  apart: z.array(pathShape),
  bounds: z.array(boundShape),
  /** Rows often have the parent of a cousin, as a customer buys a product again. */
  followsCousins: z.boolean().optional(),
  /** The parent's date that the row's time lies close to, as a refund's does to its order's. */
  since: z.string().optional(),
  /** Where just these of the links that are settled before it are empty, it is always empty, or never. */
  presence: z.array(z.object({ empty: z.array(z.int().min(0)), isEmpty: z.boolean() })),
  /** This link and another to the same table, of which the first always has the lesser key. */
  pair: z.tuple([z.int().min(0), z.int().min(0)]).optional(),
  /** The parent's features by which it is matched. */
  traits: z.array(z.string()),
});

/** A column that sums up the rows that refer to its row. */
const totalShape = z.object({
  column: z.string(),
  table: z.string(),
  link: z.int().min(0),
  /** `label` is the last row's too, as a current status is. */
  how: z.enum(['count', 'sum', 'mean', 'min', 'max', 'last', 'label']),
  /** The child's columns, multiplied. */
  factors: z.array(z.string()),
  /** What a row without children has: zero, or a spelling of an empty cell. Otherwise it keeps what was drawn. */
  ifNone: z.union([z.literal(0), z.string(), z.null()]).optional(),
});

const tablePlanShape = z.object({
  name: z.string(),
  rows: z.int().min(0),
  /** The columns that come out, with how each spells an empty key. */
  header: z.array(z.object({ name: z.string(), storage: storageShape, empty: z.string().nullable() })),
  layout: layoutShape,
  /** The table's own columns and then the given ones, with the rules of both. */
  schema: schemaShape,
  /** The cells of a code list or a kept table, column by column. Nothing else is learned of it. */
  cells: z.array(z.array(z.string().nullable())).optional(),
  /** Columns of other rows, which rules may name. Without a path, the column is the row before's. */
  given: z.array(z.object({ name: z.string(), path: pathShape.optional(), column: z.string() })),
  /** Columns that repeat another table's. */
  inherited: z.array(z.object({ name: z.string(), from: farColumnShape })),
  /** How many rows have an empty key to their owner, and how many an orphaned one. */
  ownerless: z.tuple([z.int().min(0), z.int().min(0)]),
  hasHistories: z.boolean(),
  time: moveShape.optional(),
  schedule: scheduleShape.optional(),
  slow: z.array(moveShape),
  balances: z.array(balanceShape),
  /** Columns whose exact values, or stand-ins, come back within a history. */
  recurring: z.array(z.string()),
  echoes: z.array(echoShape).default([]),
  usual: z.array(usualShape).default([]),
  nearKeys: z.array(nearKeyShape).default([]),
  /** The places of the owners' features that are not read. */
  idle: z.array(z.int().min(0)),
  references: z.array(referenceShape),
  totals: z.array(totalShape),
  /** The features: `leading` that others follow from, `own` of the columns, and then the rest. */
  domains: z.array(domainShape),
  leading: z.int().min(0),
  own: z.int().min(0),
  /** Without a state, each feature is drawn on its own. */
  generator: z.object({ name: z.string(), version: z.int(), state: z.unknown().optional() }),
  curve: lossCurveShape,
  texts: z.array(textModelShape).optional(),
});

export const RELATED_VERSION = 1;

export const relatedShape = z.object({
  version: z.int().min(1),
  structure: structureShape,
  /** The same as it is drawn, with a table for each table's series. */
  drawn: structureShape,
  catalogue: catalogueShape,
  keepRare: z.boolean(),
  /** In the order in which they are drawn. */
  tables: z.array(tablePlanShape),
});

/** Everything that a model of related tables holds. */
export type RelatedContents = z.infer<typeof relatedShape>;
export type TablePlan = z.infer<typeof tablePlanShape>;
export type Path = z.infer<typeof pathShape>;
export type FarColumn = z.infer<typeof farColumnShape>;
export type Move = z.infer<typeof moveShape>;
export type Schedule = z.infer<typeof scheduleShape>;
export type Balance = z.infer<typeof balanceShape>;
export type Echo = z.infer<typeof echoShape>;
export type Usual = z.infer<typeof usualShape>;
export type NearKey = z.infer<typeof nearKeyShape>;
export type Bound = z.infer<typeof boundShape>;
export type Reference = z.infer<typeof referenceShape>;
export type Total = z.infer<typeof totalShape>;
