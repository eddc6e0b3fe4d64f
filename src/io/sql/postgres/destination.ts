import { InputError } from '../../../base/errors.js';
import type { TaskOptions } from '../../../base/task.js';
import type { ColumnDefinition, Constraint, SchemaObject } from '../../../table/catalogue.js';
import type { Definitions, Destination, Refusal, SqlTable, SqlValue } from '../driver.js';
import { alteredDefinition, notEmpty, ServerError } from '../errors.js';
import { withoutPassword } from '../location.js';
import { checkedTokens, clauseOf, createIndex, createObject, createTable, tableOptions } from '../statements.js';
import { bareName, quoteName, quoteNames, quoteRelation, quoteText, type Relation } from '../syntax/quote.js';
import { is, type Token } from '../syntax/tokens.js';
import { IS_OWN_RELATION, isOwn, nameOf, RELATIONS } from './catalog.js';
import { effectIn, withoutDefault } from './effects.js';
import { Session } from './session.js';

/** Extensions that give types, operators and indexes, and reach nothing outside the database. */
const EXTENSIONS = [
  ...[
    'btree_gin',
    'btree_gist',
    'citext',
    'cube',
    'earthdistance',
    'fuzzystrmatch',
    'hstore',
    'intarray',
    'isn',
    'ltree',
  ],
  ...['moddatetime', 'pg_trgm', 'pgcrypto', 'postgis', 'unaccent', 'uuid-ossp', 'vector'],
];
const COPY_ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r', '\0': '' };

const CONTENTS = `
  SELECT ${nameOf('c.oid')} AS name FROM ${RELATIONS} WHERE relkind NOT IN ('i', 'I') AND ${IS_OWN_RELATION}
  UNION ALL SELECT typname FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace WHERE ${isOwn('pg_type', 't.oid')}`;

/** The columns that take their values from a sequence. */
const COUNTED_COLUMNS = `
  SELECT s.seqrelid::regclass::text AS sequence, attrelid::regclass::text AS table, attname AS column, seqincrement > 0 AS rises
  FROM pg_sequence s JOIN (
    SELECT objid, refobjid, refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
    UNION SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON d.oid = objid AND classid = 'pg_attrdef'::regclass
  ) AS use(sequence, relation, number) ON sequence = seqrelid
  JOIN pg_attribute ON attrelid = relation AND attnum = number JOIN pg_type t ON t.oid = atttypid
  JOIN pg_class c ON c.oid = attrelid WHERE typcategory = 'N' AND relkind IN ('r', 'p') AND NOT relispartition`;

const quoted = (relation: Relation) => quoteRelation(relation, 'postgres');

/** Everything is one transaction. */
export async function openDestination(location: string, task: TaskOptions): Promise<Destination> {
  const session = await Session.begin(location, 'READ WRITE', task);
  try {
    const names = (await session.rows<{ name: string }>(CONTENTS)).map(({ name }) => name);
    if (names.length > 0) throw notEmpty(location, names);
    const [{ may }] = await session.rows<{ may: boolean }>("SELECT has_schema_privilege('public', 'CREATE') AS may");
    if (may) return new PostgresDestination(session, task);
    throw new InputError(
      'file',
      `Cannot write ${withoutPassword(location)}: this user may not create tables. Connect as the database's owner.`,
    );
  } catch (error) {
    await session[Symbol.asyncDispose]();
    throw error;
  }
}

class PostgresDestination implements Destination {
  private readonly relations = new Map<string, Relation>();
  private readonly objects: SchemaObject[] = [];
  private readonly schemas = new Set(['public']);
  private volatile: ReadonlySet<string> | undefined;

  constructor(
    private readonly session: Session,
    private readonly task: TaskOptions,
  ) {}

  async createTable(table: SqlTable): Promise<Refusal> {
    const { columns, partitions = [], comment } = table;
    const evaluated = [table, ...partitions].flatMap(({ options = '' }) => checkedTokens(options, 'postgres'));
    for (const { sql, generated } of columns) {
      const tokens = checkedTokens(sql, 'postgres');
      // It gets no cell, so without a formula its default would run.
      const hasFormula = tokens.some(
        (token, index) => is(token, 'always') && is(tokens[index + 1], 'as') && tokens[index + 2]?.kind === 'group',
      );
      if (generated && !hasFormula) throw alteredDefinition(sql);
      evaluated.push(...withoutDefault(tokens));
    }
    await this.addRelation(table);
    const refusal = (await this.refuseEffects(evaluated)) ?? (await this.attempt(createTable(table, [], 'postgres')));
    if (refusal !== undefined) return refusal;
    for (const partition of partitions) {
      await this.addRelation(partition);
      const parent = quoted(this.relationNamed(partition.parent));
      await this.session.rows(
        `CREATE TABLE ${quoted(partition)} PARTITION OF ${parent} ${tableOptions(partition.options, 'postgres')}`,
      );
    }
    const describe = (target: string, text: string) =>
      this.session.rows(`COMMENT ON ${target} IS ${quoteText(text, 'postgres')}`);
    if (comment) await describe(`TABLE ${quoted(table)}`, comment);
    for (const { name, comment } of columns) {
      if (comment) await describe(`COLUMN ${quoted(table)}.${quoteName(name, 'postgres')}`, comment);
    }
    return undefined;
  }

  async insert(table: SqlTable, columns: readonly ColumnDefinition[], values: readonly SqlValue[][]): Promise<void> {
    const field = (value: SqlValue) =>
      value === null ? '\\N' : String(value).replace(/[\\\t\n\r\0]/g, (mark) => COPY_ESCAPES[mark]);
    const lines = values[0].map((_, row) => `${values.map((column) => field(column[row])).join('\t')}\n`);
    const names = quoteNames(
      columns.map(({ name }) => name),
      'postgres',
    );
    await this.session.copy(`COPY ${quoted(table)} (${names}) FROM STDIN`, lines.join(''));
  }

  async constrain(table: SqlTable, constraint: Constraint): Promise<Refusal> {
    const { statement, partition, parent } = constraint;
    const clause = () =>
      clauseOf(constraint, 'postgres', parent === undefined ? undefined : this.relationNamed(parent));
    const sql = statement
      ? createIndex(constraint, 'postgres')
      : `ALTER TABLE ${quoted(this.relationNamed(partition ?? table.name))} ADD ${clause()}`;
    return (await this.refuseEffects(checkedTokens(sql, 'postgres'))) ?? this.attempt(sql);
  }

  async create(object: SchemaObject): Promise<Refusal> {
    await this.addSchema(object);
    const refusal = await this.tryToCreate(object);
    if (refusal !== undefined) return refusal;
    this.objects.push(object);
    if (object.kind === 'function' || object.kind === 'extension') this.volatile = undefined;
    return undefined;
  }

  async commit({ objects }: Definitions): Promise<void> {
    const { session } = this;
    // No function that came with the definitions can now stand in for one of the server's.
    await session.rows('SET LOCAL search_path = pg_catalog');
    const inPublic = (relation: Relation) => (relation.schema ? '' : 'public.') + quoted(relation);
    for (const { kind, table = '', column, ...sequence } of objects) {
      if (kind !== 'sequence' || column === undefined) continue;
      await this.attempt(
        `ALTER SEQUENCE ${inPublic(sequence)} OWNED BY ${inPublic(this.relationNamed(table))}.${quoteName(column, 'postgres')}`,
      );
    }
    type Counted = { sequence: string; table: string; column: string; rises: boolean };
    for (const { sequence, table, column, rises } of await session.rows<Counted>(COUNTED_COLUMNS)) {
      const [end, beyond] = rises ? ['max', '>='] : ['min', '<='];
      const refusal = await this.attempt(
        `SELECT setval($1, last) FROM (SELECT ${end}(${quoteName(column, 'postgres')})::bigint AS last FROM ${table}) AS keys
          WHERE last ${beyond} (SELECT last_value FROM ${sequence})`,
        [sequence],
      );
      if (refusal) this.task.onNote?.(`The sequence ${sequence} is not set past the new keys: ${refusal}.`);
    }
    // Rights are not copied, and by default anybody could run these with the writer's.
    const routines = await session.rows<{ name: string }>(
      `SELECT p.oid::regprocedure::text AS name FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
        WHERE prosecdef AND ${isOwn('pg_proc', 'p.oid')} AND proname = ANY ($1)`,
      [objects.map(bareName)],
    );
    for (const { name } of routines) await session.rows(`REVOKE EXECUTE ON ROUTINE ${name} FROM PUBLIC`);
    await session.rows('COMMIT');
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.session[Symbol.asyncDispose]();
  }

  private async tryToCreate(object: SchemaObject): Promise<Refusal> {
    const { kind, schema = 'public' } = object;
    if (kind === 'extension') {
      if (!EXTENSIONS.includes(bareName(object))) return 'it is not one of those that are known to be harmless';
      return this.attempt(
        `CREATE EXTENSION IF NOT EXISTS ${quoteName(bareName(object), 'postgres')} SCHEMA ${quoteName(schema, 'postgres')}`,
      );
    }
    const sql = createObject(object, 'postgres');
    const tokens = checkedTokens(sql, 'postgres');
    const isOtherLanguage = (token: Token, index: number) =>
      is(token, 'language') && !is(tokens[index + 1], 'sql', 'plpgsql', 'language');
    if (/function|procedure/.test(kind) && tokens.some(isOtherLanguage)) return 'it is not written in SQL or PL/pgSQL';
    if (kind === 'type' && !tokens.some((token) => is(token, 'as'))) throw alteredDefinition(sql);
    if (kind === 'index') return (await this.refuseEffects(tokens)) ?? this.attempt(sql);
    if (kind !== 'materialized view') return this.attempt(sql);
    const effect = object.filled ? await this.refuseEffects(tokens) : undefined;
    const refusal = await this.attempt(`${sql} WITH ${object.filled && !effect ? '' : 'NO '}DATA`);
    if (effect && !refusal) this.task.onNote?.(`The materialized view "${object.name}" is not filled: ${effect}.`);
    return refusal;
  }

  private async refuseEffects(tokens: readonly Token[]): Promise<Refusal> {
    const query = "SELECT proname::text AS name FROM pg_catalog.pg_proc WHERE provolatile = 'v'";
    this.volatile ??= new Set((await this.session.rows<{ name: string }>(query)).map(({ name }) => name.toLowerCase()));
    const effect = effectIn(tokens, this.volatile, this.objects);
    return effect === undefined ? undefined : `it would run ${effect}, which may have side effects`;
  }

  private async addRelation(relation: Relation): Promise<void> {
    await this.addSchema(relation);
    this.relations.set(relation.name, relation);
  }

  private async addSchema({ schema = 'public' }: Relation): Promise<void> {
    if (this.schemas.has(schema)) return;
    // The server refuses the names of its own schemas here.
    await this.session.rows(`CREATE SCHEMA IF NOT EXISTS ${quoteName(schema, 'postgres')}`);
    this.schemas.add(schema);
  }

  private relationNamed(name: string): Relation {
    return this.relations.get(name) ?? { name };
  }

  private async attempt(sql: string, values?: readonly unknown[]): Promise<Refusal> {
    const { session } = this;
    await session.rows('SAVEPOINT attempt');
    const refusal = await session.rows(sql, values).then(() => undefined, ServerError.refusalOf);
    if (refusal !== undefined) await session.rows('ROLLBACK TO attempt');
    await session.rows('RELEASE attempt');
    return refusal;
  }
}
