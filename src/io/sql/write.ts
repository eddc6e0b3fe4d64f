import { InputError } from '../../base/errors.js';
import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { Catalogue, Constraint, Dialect, SchemaObject, TableDefinition } from '../../table/catalogue.js';
import type { Database } from '../../table/database.js';
import { changeColumn } from '../../table/entries.js';
import type { Table } from '../../table/table.js';
import { type Destination, DIALECT_NAMES, type SqlTable } from './driver.js';
import { plainColumn, withOnlyColumns } from './narrow.js';
import { definitionOf, describeConstraint, Translator } from './translate.js';
import { translateView } from './translate-view.js';
import { withDriver } from './with-driver.js';
import { sqlValues } from './write-cells.js';

/** Bounds the values that are held at once, and how long Ctrl-C waits. */
const BLOCK_CELLS = 100_000;
/** What tables may need. The rest is created after the rows, so that no trigger fires. */
const EARLY_KINDS: readonly SchemaObject['kind'][] = [
  'extension',
  'type',
  'domain',
  'sequence',
  'function',
  'aggregate',
];
/** A foreign key needs its parent's unique key. */
const CONSTRAINT_ORDER: readonly Constraint['kind'][] = ['check', 'primary', 'unique', 'exclusion', 'index', 'foreign'];

export function checkDestination(location: string, task: TaskOptions): Promise<void> {
  return withDriver(location, 'write', task, async (driver) => {
    await using _ = await driver.openDestination(location, task);
  });
}

export function writeDatabase(
  location: string,
  parts: AsyncIterable<Database> | Iterable<Database>,
  task: TaskOptions,
): Promise<void> {
  return withDriver(location, 'write', task, async (driver, dialect) => {
    await using destination = await driver.openDestination(location, task);
    let loader: Loader | undefined;
    for await (const { tables, catalogue = { tables: [] } } of parts) {
      loader ??= await new Loader(destination, dialect, catalogue, task).start();
      for (const [name, block] of tables) await loader.add(name, block);
    }
    if (!loader) throw new InputError('table', 'There is nothing to write: there are no tables.');
    await loader.finish();
  });
}

class Loader {
  /** As they were created, with the place of each one's columns in its blocks. */
  private readonly tables = new Map<string, { table: SqlTable; names: readonly string[]; places: readonly number[] }>();
  private readonly isNative: boolean;
  private readonly translator: Translator;
  private readonly untranslated = new Set<string>();
  private readonly created: SchemaObject[] = [];
  private pending: SchemaObject[];

  constructor(
    private readonly destination: Destination,
    private readonly dialect: Dialect,
    private readonly catalogue: Catalogue,
    private readonly task: TaskOptions,
  ) {
    const { dialect: source = dialect, tables, objects = [] } = catalogue;
    this.isNative = catalogue.dialect === dialect;
    this.translator = new Translator(
      dialect,
      tables.map(({ name }) => name),
      (what) => this.untranslated.add(what),
    );
    const names = [...tables, ...objects, ...tables.flatMap(({ columns = [] }) => columns)];
    this.pending = objects.flatMap((object) => {
      if (this.isNative) return [object];
      const view = object.kind.endsWith('view') && translateView(object, source, dialect, names);
      // Types and sequences become part of their columns.
      if (!view && !/^(?:type|domain|sequence)$/.test(object.kind)) this.untranslated.add(describeObject(object));
      return view ? [view] : [];
    });
  }

  async start(): Promise<this> {
    await this.createPending(({ kind }) => EARLY_KINDS.includes(kind));
    return this;
  }

  async add(name: string, block: Table): Promise<void> {
    if (!this.tables.has(name))
      await this.createTable(this.catalogue.tables.find((one) => one.name === name) ?? { name }, block);
    const { table, names, places } = this.tables.get(name) ?? ({} as never);
    if (JSON.stringify(names) !== JSON.stringify(block.names)) {
      throw new InputError('table', `All blocks of the table "${name}" must have the same columns.`);
    }
    const columns = table.columns.filter(({ generated }) => !generated);
    const sources = columns.map((column) => block.columns[places[table.columns.indexOf(column)]]);
    const size = Math.ceil(BLOCK_CELLS / table.columns.length);
    for (let start = 0; start < block.rowCount; start += size) {
      const values = sources.map((column, index) =>
        sqlValues(
          changeColumn(column, { codes: column.codes.subarray(start, start + size) }),
          columns[index],
          this.dialect,
        ),
      );
      await this.destination.insert(table, columns, values);
      await reportProgress(this.task);
    }
  }

  async finish(): Promise<void> {
    const { destination, dialect, task } = this;
    for (const definition of this.catalogue.tables) {
      if (definition.columns && !this.tables.has(definition.name)) await this.createTable(definition);
    }
    const tables = [...this.tables.values()].map(({ table }) => table);
    const refused = new Set<Constraint>();
    for (const kind of CONSTRAINT_ORDER) {
      for (const table of tables) {
        for (const constraint of table.constraints.filter((one) => one.kind === kind)) {
          if (!(await this.constrain(table, constraint))) refused.add(constraint);
        }
      }
    }
    for (const [object, refusal] of await this.createPending(() => true)) {
      task.onNote?.(`${capital(describeObject(object))} is left out: ${refusal}.`);
    }
    if (this.untranslated.size > 0) {
      task.onNote?.(
        `These could not be translated to ${DIALECT_NAMES[dialect]} and are left out: ${[...this.untranslated].join(', ')}.`,
      );
    }
    await reportProgress(task);
    const kept = tables.map((table) => ({
      ...table,
      constraints: table.constraints.filter((one) => !refused.has(one)),
    }));
    await destination.commit({ tables: kept, objects: this.created });
  }

  /** Columns that the rows lack were dropped by the user. */
  private async createTable(definition: TableDefinition, block?: Table): Promise<void> {
    const { columns, constraints = [] } = definition;
    const names = block?.names ?? columns?.map(({ name }) => name) ?? [];
    if (names.length === 0) throw new InputError('table', `The table "${definition.name}" has no columns to write.`);
    const isDeclared = columns !== undefined && names.every((name) => columns.some((column) => column.name === name));
    let table =
      block && !isDeclared
        ? definitionOf(definition, block)
        : withOnlyColumns(
            { ...definition, columns: columns ?? [], constraints },
            names,
            this.catalogue.dialect ?? this.dialect,
          );
    if (!isDeclared || !this.isNative) {
      const translated = this.translator.translate(table);
      table = translated.table;
      this.pending.push(...translated.types);
      await this.createPending((object) => translated.types.includes(object));
    }
    let refusal = await this.destination.createTable(table);
    if (refusal !== undefined && table.columns.some((column) => column.generated ?? column.default)) {
      const cause = refusal;
      table = {
        ...table,
        columns: table.columns.map((column) => ((column.generated ?? column.default) ? plainColumn(column) : column)),
        statement: undefined,
      };
      refusal = await this.destination.createTable(table);
      if (refusal === undefined)
        this.task.onNote?.(`The defaults and formulas of "${table.name}" are left out: ${cause}.`);
    }
    if (refusal !== undefined) {
      throw new InputError(
        'table',
        `The table "${table.name}" cannot be created, so nothing was written: ${refusal}. Write files instead.`,
      );
    }
    const places = table.columns.map(({ name }, index) => (isDeclared ? names.indexOf(name) : index));
    this.tables.set(table.name, { table, names, places });
  }

  /** Whether the constraint stands. A key that the source met must hold, and anything else is left out with a note. */
  private async constrain(table: SqlTable, constraint: Constraint): Promise<boolean> {
    const { kind, parent, references = [], unchecked } = constraint;
    if (kind !== 'foreign' && !constraint.sql && !constraint.statement) return true;
    await reportProgress(this.task);
    const parentColumns = this.tables.get(parent ?? '')?.table.columns ?? [];
    const isLoose = !references.every((name) => parentColumns.some((column) => column.name === name));
    const refusal = isLoose
      ? `the key of "${parent}" is not written`
      : await this.destination.constrain(table, constraint);
    if (refusal === undefined) return true;
    const what = capital(describeConstraint(table, constraint));
    if ((kind === 'primary' || kind === 'foreign') && !unchecked && !isLoose) {
      throw new InputError(
        'table',
        `${what} does not hold, so nothing was written: ${refusal}. Write files to see the rows.`,
      );
    }
    this.task.onNote?.(`${what} is left out: ${refusal}.`);
    return false;
  }

  /** Objects may need each other in any order, so they are tried until no more succeed. Returns why the rest failed. */
  private async createPending(isDue: (object: SchemaObject) => boolean): Promise<Map<SchemaObject, string>> {
    const refusals = new Map<SchemaObject, string>();
    const due = this.pending.filter(isDue);
    for (const object of due) {
      await reportProgress(this.task);
      const refusal = await this.destination.create(object);
      if (refusal === undefined) this.created.push(object);
      else refusals.set(object, refusal);
    }
    this.pending = this.pending.filter((object) => !isDue(object) || refusals.has(object));
    return refusals.size === 0 || refusals.size === due.length ? refusals : this.createPending(isDue);
  }
}

function describeObject({ kind, name }: SchemaObject): string {
  return `the ${kind} "${name}"`;
}

function capital(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}
