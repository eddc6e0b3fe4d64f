import { DatabaseSync } from 'node:sqlite';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { serverUrl, withoutPassword } from '../../src/io/sql/location.js';
import { effectIn } from '../../src/io/sql/postgres/effects.js';
import { clauseOf, createObject, tableOptions } from '../../src/io/sql/statements.js';
import { parseExpression } from '../../src/io/sql/syntax/parse-expression.js';
import { quoteName, quoteText } from '../../src/io/sql/syntax/quote.js';
import { spellExpression } from '../../src/io/sql/syntax/spell-expression.js';
import { tokenise } from '../../src/io/sql/syntax/tokens.js';
import { evaluate } from '../../src/schema/related/declared-evaluate.js';
import { apply, type Expression, type Operator } from '../../src/table/expression.js';

const DIALECTS = ['sqlite', 'postgres', 'mysql'] as const;
const columns = [
  { name: 'a', storage: { type: 'integer' } },
  { name: 'b', storage: { type: 'integer' } },
  { name: 's', storage: { type: 'string' } },
] as const;
const parse = (sql: string, dialect: (typeof DIALECTS)[number]) =>
  parseExpression(tokenise(sql, dialect), { dialect, columns });

test('whatever is quoted is one token with the same value', () => {
  const text = fc.string({ unit: fc.constantFrom(...'\'"`\\$e;-/*#[]() \n_%é') });
  fc.assert(
    fc.property(text, fc.constantFrom(...DIALECTS), (value, dialect) => {
      const tokens = tokenise(`${quoteName(value, dialect)} ${quoteText(value, dialect)}`, dialect);
      expect(tokens).toMatchObject([
        { kind: 'name', value },
        { kind: 'string', value },
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('an expression that is spelled and parsed again has the value that SQLite gives it', () => {
  const of = (operators: Operator[], ...operands: fc.Arbitrary<Expression>[]) =>
    fc.tuple(fc.constantFrom(...operators), ...operands).map(([operator, ...to]) => apply(operator, ...to));
  const { condition } = fc.letrec<Record<string, Expression>>((tie) => ({
    number: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<Expression>({ column: 'a' }, { column: 'b' }, { number: '2' }, { number: '-3' }),
      of(['+', '-', '*', '%', 'coalesce', 'nullif', 'least'], tie('number'), tie('number')),
      of(['case'], tie('condition'), tie('number'), tie('number')),
      of(['length'], of(['concat'], fc.constant({ column: 's' }), fc.constant({ text: "it's" }))),
    ),
    condition: fc.oneof(
      { maxDepth: 3 },
      of(['=', '<>', '<', '>='], tie('number'), tie('number')),
      of(['in'], tie('number'), tie('number'), tie('number')),
      of(['ilike'], fc.constant({ column: 's' }), fc.constantFrom({ text: 'A_%' }, { text: '%.' })),
      of(['and', 'or'], tie('condition'), tie('condition')),
      of(['not'], tie('condition')),
      of(['isNull'], tie('number')),
    ),
  }));
  using database = new DatabaseSync(':memory:');
  const whole = fc.option(fc.integer({ min: -3, max: 3 }));
  fc.assert(
    fc.property(
      condition,
      fc.record({ a: whole, b: whole, s: fc.constantFrom(null, 'a', 'ab.') }),
      (expression, row) => {
        const sql = spellExpression(expression, 'sqlite') ?? '';
        const { value } =
          database.prepare(`SELECT ${sql} AS value FROM (SELECT :a AS a, :b AS b, :s AS s)`).get({ ...row }) ?? {};
        expect(evaluate(parse(sql, 'sqlite') as Expression, (name) => row[name as 'a'])).toBe(value);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  [
    'postgres',
    `((s)::text = ANY ((ARRAY['x'::character varying, 'y'::character varying])::text[]))`,
    `("s" IN ('x', 'y'))`,
  ],
  ['postgres', `(a >= '-5'::integer) AND (s !~~ 'x%'::text)`, `(("a" >= -5) AND (NOT ("s" LIKE 'x%')))`],
  ['postgres', '((a)::numeric / (b)::numeric) < a / b', '((("a" * 1.0) * 1.0 / ("b" * 1.0)) < ("a" / "b"))'],
  [
    'mysql',
    "`s` <> _utf8mb4'it\\'s' and `a` not between 1 and `b` / 2",
    `(("s" <> 'it''s') AND (NOT (("a" >= 1) AND ("a" <= ("b" * 1.0 / 2)))))`,
  ],
  ['sqlite', `[S] GLOB '[A-Z]?.*' OR s = "other"`, `(("s" ~ '^[A-Z].\\..*$') OR ("s" = 'other'))`],
  ['postgres', "a > b + '1 day'::interval", undefined],
  ['sqlite', 'typeof(a) = 1', undefined],
] as const)('%s: %s', (dialect, sql, inPostgres) =>
  expect(spellExpression(parse(sql, dialect), 'postgres')).toBe(inPostgres),
);

test.each([
  ['postgres://ann:secret@host:5/db', 'postgres://ann@host:5/db', 'secret'],
  ['mysql://ann:se%40cret@host/db?ssl-mode=required', 'mysql://ann@host/db', 'se@cret'],
  ['postgresql+psycopg2://ann:s@e/c#r?e:t%@host/db', 'postgresql+psycopg2://ann@host/db', 's@e/c#r?e:t%'],
  ['postgres://host/db?user=ann@org&password=se@cret', 'postgres://host/db', 'se@cret'],
  ['postgres://ann:secret@/db?host=/run/postgresql', 'postgres://ann@/db', 'secret'],
  ['mysql://ann:123@[::1]:3306/db', 'mysql://ann@[::1]:3306/db', '123'],
  ['mariadb://ann:se;pwd=cret@host/db', 'mariadb://ann@host/db', 'se;pwd=cret'],
])('%s is shown as %s', (location, shown, password) => {
  expect(withoutPassword(location)).toBe(shown);
  expect(serverUrl(location)?.searchParams.get('password')).toBe(password);
  expect(serverUrl(location)?.pathname).toBe('/db');
});

test.each([
  () => createObject({ kind: 'view', name: 'v', statement: 'DROP VIEW v' }, 'postgres'),
  () => createObject({ kind: 'view', name: 'v', statement: 'CREATE OR REPLACE VIEW v AS SELECT 1' }, 'postgres'),
  () =>
    createObject({ kind: 'function', name: 'f', statement: 'CREATE FUNCTION pg_catalog.f() RETURNS int' }, 'postgres'),
  () => createObject({ kind: 'view', name: 'other', statement: 'CREATE VIEW other.v AS SELECT 1' }, 'mysql'),
  () => clauseOf({ kind: 'check', columns: [], sql: 'CHECK (1), RENAME TO other.t' }, 'mysql'),
  () => clauseOf({ kind: 'check', columns: [], sql: 'CHECK (1)) AS SELECT (1' }, 'sqlite'),
  () => tableOptions('ENGINE=FEDERATED', 'mysql'),
  () => tableOptions("/*!50100 DATA DIRECTORY='/x' */", 'mysql'),
  () => tableOptions('AS SELECT 1', 'postgres'),
])('a definition that is more than it claims is refused: %#', (build) => expect(build).toThrow(/not what it claims/));

test.each([
  ['pure(a) > 0 AND loud > 1', undefined],
  ['LOUD (a)', 'loud'],
  ['t.loud', 'loud'],
  ['U&"l\\006fud"(a)', 'U&'],
  ['wrapped(a)', 'loud'],
  ['dynamic(a)', 'dynamic'],
  ['escaped(a)', 'escaped'],
  ['a::checked', 'loud'],
  ['a::defaulted', undefined],
])('%s has the effect %s', (sql, effect) => {
  const routine = (name: string, body: string) => ({
    kind: 'function' as const,
    name,
    statement: `CREATE FUNCTION ${name}(int) RETURNS int IMMUTABLE AS ${body}`,
  });
  const objects = [
    routine('pure', '$$ SELECT abs($1) $$'),
    routine('inner', '$$ SELECT loud/**/($1) $$'),
    routine('wrapped', '$$ SELECT "inner"($1) $$'),
    routine('dynamic', "$$ BEGIN EXECUTE 'SELECT lo' || 'ud(1)'; END $$"),
    routine('escaped', "E'SELECT l\\157ud(1)'"),
    { kind: 'domain' as const, name: 'checked', statement: 'CREATE DOMAIN checked AS int CHECK (loud(VALUE) > 0)' },
    { kind: 'domain' as const, name: 'defaulted', statement: 'CREATE DOMAIN defaulted AS int DEFAULT (loud(1))' },
  ];
  expect(effectIn(tokenise(sql, 'postgres'), new Set(['loud']), objects)).toBe(effect);
});
