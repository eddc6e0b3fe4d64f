import { InputError } from '../base/errors.js';
import { fillWithheld, type TrainingData } from '../encode/training.js';
import { DEFAULT_MODEL, generatorNamed } from '../generators/registry.js';
import { indices, sum } from '../math/arrays.js';
import { freshSeed, Random } from '../math/random.js';
import { openCheckpoints } from '../model/checkpoint.js';
import type { FitOptions } from '../model/options.js';
import { settingsFor } from '../model/settings.js';
import { LEAST_PEOPLE, LEAST_ROWS } from '../model/understand.js';
import { withheldNotes } from '../model/withheld.js';
import { ORPHANED, parentRows } from '../schema/related/joins.js';
import { type Structure, tableIn } from '../schema/related/structure.js';
import type { Catalogue } from '../table/catalogue.js';
import type { Database } from '../table/database.js';
import { RELATED_VERSION, type RelatedContents } from './contents.js';
import { contextOf, varying } from './context.js';
import { countsFor } from './links.js';
import type { Placed } from './plan/features.js';
import type { RealTable } from './plan/read.js';
import { fitRelatedTexts, hasLearnedText } from './texts.js';
import { planRelated, type RelatedOptions } from './understand.js';

export type RelatedFitOptions = RelatedOptions & Omit<FitOptions, 'schema' | 'entity' | 'public' | 'drop'>;

/** Learns related tables: one generator for each, which reads what was drawn before its row. */
export async function fitRelated(
  database: Database,
  given: Structure,
  options: RelatedFitOptions = {},
): Promise<RelatedContents> {
  const started = performance.now();
  const { model: name = DEFAULT_MODEL, effort = 'standard', keepRare = false } = options;
  const generator = await generatorNamed(name);
  if (!generator.takesContext) {
    throw new InputError('option', `${name} learns one table at a time. Leave out \`model\` to use ${DEFAULT_MODEL}.`);
  }
  const settings = settingsFor(generator, name, options.settings, options.preset);
  // A resumed fit must meet the same domains, so a checkpoint without a seed fixes one.
  const seed = options.seed ?? (options.checkpoint ? await checkpointSeed(options.checkpoint) : freshSeed());
  const { structure, tables, features } = await planRelated(database, given, options, seed);
  for (const { frame } of tables) frame.plan.generator = { name, version: generator.version };

  if (tables.some(hasLearnedText)) await fitRelatedTexts(tables, { ...options, seed });

  const workOf = ({ frame }: RealTable) => Math.sqrt(frame.rowCount * frame.domains.length);
  const waiting = [...features.keys()];
  for (const [table, placed] of features) {
    const { plan } = table.frame;
    const share = workOf(table) / sum(waiting.map(workOf));
    waiting.shift();
    const own = plan.domains.slice(plan.leading, plan.leading + plan.own);
    for (const note of withheldNotes(own)) options.onNote?.(`In "${plan.name}": ${note}`);
    // One feature with nothing to read is no more than its domain.
    if (varying(table.frame).length <= Number(contextOf(table.frame).length === 0)) continue;
    if (plan.rows < LEAST_ROWS || (table.people.count < LEAST_PEOPLE && !keepRare)) {
      options.onNote?.(`"${plan.name}" has too few rows or owners to learn from, so each column is drawn on its own.`);
      continue;
    }
    const random = new Random(seed, 'fit', plan.name);
    const data = trainingDataOf(table, placed, random);
    const spent = (performance.now() - started) / 1000;
    const maxSeconds = options.maxSeconds && share * Math.max(options.maxSeconds - spent, options.maxSeconds / 4);
    const task: RelatedFitOptions = {
      ...options,
      onProgress: (progress) => options.onProgress?.({ ...progress, stage: `${progress.stage}: ${plan.name}` }),
    };
    const recipe = { name, effort, settings, data };
    const file = options.checkpoint && `${options.checkpoint}.${tables.indexOf(table) + 1}`;
    const { checkpoints } = file ? await openCheckpoints(file, recipe, seed, options) : { checkpoints: undefined };
    const { state, curve } = await generator.fit(data, settings, { random, effort, maxSeconds, checkpoints, task });
    Object.assign(plan, { curve, generator: { ...plan.generator, state } });
  }
  const catalogue = catalogueOf(database, given);
  return {
    version: RELATED_VERSION,
    structure: given,
    drawn: structure,
    catalogue,
    keepRare,
    tables: tables.map(({ frame }) => frame.plan),
  };
}

function trainingDataOf({ frame, people }: RealTable, placed: readonly Placed[], random: Random): TrainingData {
  const { plan } = frame;
  const rows = indices(frame.rowCount);
  const learned = varying(frame);
  const context = contextOf(frame);
  const encoded = (features: readonly Pick<Placed, 'domain' | 'positions'>[]) =>
    fillWithheld(
      features.map(({ domain }) => domain),
      features.map(({ positions }) => positions.slice()),
      random,
    );
  const following = learned.map((index) => placed[index].following ?? new Uint32Array());
  return {
    rows: frame.rowCount,
    people,
    ...encoded(learned.map((index) => placed[index])),
    ...(context.length > 0 && {
      inOrder: true,
      context: encoded(context.map(({ domain, at }) => ({ domain, positions: at(rows) }))),
    }),
    ...(plan.hasHistories && { previous: frame.before(rows) }),
    ...(following.some(({ length }) => length > 0) && { following }),
    // How many children a row has is an outcome of its other columns, and is learned best as one.
    trailing: learned.filter((index) => index >= placed.length - countsFor(frame.world.structure, frame.name).length)
      .length,
    leading: learned.filter((index) => index < plan.leading).length,
  };
}

/** The source's catalogue. Files get the keys that were found in them, where no real row breaks those. */
function catalogueOf(database: Database, structure: Structure): Catalogue {
  const { catalogue, names } = database;
  if (catalogue?.dialect) return catalogue;
  const tables = names.map((name) => ({
    ...catalogue?.tables.find((table) => table.name === name),
    name,
    primaryKey: tableIn(structure, name).key,
    foreignKeys: tableIn(structure, name)
      .links.filter((link) => !parentRows(database, name, link).includes(ORPHANED))
      .map(({ columns, parent, references }) => ({ columns, parent, references })),
  }));
  return { ...catalogue, tables };
}

async function checkpointSeed(path: string): Promise<number> {
  const { statIfAny, writeAtomically } = await import('../io/atomic.js');
  const { readBytes } = await import('../io/paths.js');
  if (!(await statIfAny(path))) await writeAtomically(path, String(freshSeed()));
  const seed = Number(String(await readBytes(path)));
  if (Number.isSafeInteger(seed)) return seed;
  throw new InputError('option', `The checkpoint ${path} belongs to other tables or options. Name another file.`);
}
