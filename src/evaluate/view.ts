import { InputError } from '../base/errors.js';
import { once } from '../base/once.js';
import type { NumberFeature } from '../schema/feature.js';
import type { InferOptions } from '../schema/infer/infer-schema.js';
import type { Table } from '../table/table.js';
import { asNumbers, asPeople, type FeatureTable } from './compared-tables.js';
import { loadFeatureNetwork } from './embeddings/feature-network.js';
import { groupSeries, hashSeries, MOST_STEPS, type Series, trainSeriesEmbedding } from './embeddings/series.js';
import type { Cloud } from './geometry/cloud.js';
import { hashRows } from './geometry/hashes.js';
import { fitSpace } from './geometry/space.js';
import type { MeasureOptions } from './metric.js';
import { Reader, type Reading } from './reader.js';
import { withTextPresence } from './text/columns.js';

/** What kind of data the tables hold. With none of the three, each row is a record of mixed columns. */
export interface DataOptions {
  /** Each row is a vector, such as an embedding or an image's pixels: its numbers keep their common unit. */
  readonly vectors?: boolean;
  /** The path of an ONNX model through which each row's last numbers pass first, such as an image feature network. */
  readonly network?: string;
  /** The rows are time series in long form. Whole series are compared, through a sequence autoencoder. */
  readonly series?: { readonly id: string; readonly time: string };
  /** The column that utility models predict. It is no part of a vector. */
  readonly target?: string;
}

/** One table, both as columns and as points. */
export interface Viewed extends Reading {
  readonly cloud: Cloud;
  /** Where each point is a series, its rows. */
  readonly series?: Series;
}

/** Sees any table as the real one is seen. */
export interface View {
  readonly reader: Reader;
  readonly isTabular: boolean;
  readonly real: Viewed;
  readonly notes: readonly string[];
  see(table: Table, role: 'synthetic' | 'holdout'): Promise<Viewed>;
}

interface Placement {
  readonly notes: readonly string[];
  place(reading: Reading, role: string): Promise<Pick<Cloud, 'points' | 'hashes'> & { series?: Series }>;
}

type Options = DataOptions & InferOptions & MeasureOptions;

export async function learnView(real: Table, options: Options): Promise<View> {
  const { series, vectors, network } = options;
  if (series && (vectors || network))
    throw new InputError('option', '`series` cannot be combined with `vectors` or `network`.');
  const reader = await Reader.learn(real, series ? { ...options, entity: real.column(series.id).name } : options);
  const own = withTextPresence(reader.real, reader.schema);
  if (own.side.length === 0) {
    throw new InputError(
      'table',
      'Every column holds identifiers or names, so there is nothing to compare. ' +
        'If that is wrong, set the columns’ kinds with `schema`.',
    );
  }
  const { place, notes } = series
    ? await placeSeries(own, series, options)
    : vectors || network
      ? await placeVectors(own, options)
      : placeRecords(own);
  const view = async (reading: Reading, role: string): Promise<Viewed> => {
    const placed = await place(reading, role);
    const { series } = placed;
    const people = series ? asPeople(series.length) : reading.people;
    return {
      ...reading,
      series,
      cloud: {
        get points() {
          return placed.points;
        },
        get hashes() {
          return placed.hashes;
        },
        people,
      },
    };
  };
  return {
    reader,
    notes,
    isTabular: !(series || vectors || network),
    real: await view(own, 'real'),
    see: (table, role) => view(withTextPresence(reader.read(table, role), reader.schema), role),
  };
}

/** Points and hashes are made on first use, since the measures of columns need neither. */
function placeRecords(real: Reading): Placement {
  const [spaceOf, hashesOf] = [once((side: FeatureTable) => fitSpace(side)), once(hashRows)];
  const pointsOf = once((side: FeatureTable) => spaceOf(real.side)(side));
  return {
    notes: [],
    place: async ({ side }) => ({
      get points() {
        return pointsOf(side);
      },
      get hashes() {
        return hashesOf(side);
      },
    }),
  };
}

async function placeVectors(real: Reading, options: Options): Promise<Placement> {
  const numeric = real.side.flatMap((feature, column) =>
    feature.name !== options.target && !asNumbers(feature).values.every(Number.isNaN) ? [column] : [],
  );
  const network = options.network === undefined ? undefined : await loadFeatureNetwork(options.network, options);
  const needed = network?.inputWidth ?? 1;
  if (numeric.length < needed) {
    const user = network ? `${options.network} takes ${needed} numbers a row` : 'Vectors need columns of numbers';
    throw new InputError('table', `${user}, but the real table has ${numeric.length} such columns.`);
  }
  const used = network ? numeric.slice(-needed) : numeric;
  const vectorsOf = ({ side }: Reading, role: string) => used.map((column) => complete(asNumbers(side[column]), role));
  const space = fitSpace(vectorsOf(real, 'real'), network ? 'unchanged' : 'centred');
  const names = new Set(used.map((column) => real.side[column].name));
  const unused = real.table.names.filter((name) => !names.has(name));
  return {
    notes: unused.length > 0 ? [`These columns are no part of the vectors: ${unused.join(', ')}.`] : [],
    async place(reading, role) {
      const side = vectorsOf(reading, role);
      return { points: network ? await network.embed(space(side)) : space(side), hashes: hashRows(side) };
    },
  };
}

async function placeSeries(
  real: Reading,
  { id, time }: NonNullable<DataOptions['series']>,
  options: Options,
): Promise<Placement> {
  const clock = real.side.findIndex(({ name }) => name === real.table.column(time).name);
  if (clock < 0)
    throw new InputError(
      'table',
      `The time column "${time}" must hold numbers or dates. Set its kind with \`schema\`.`,
    );
  const stepsOf = (side: FeatureTable) => side.filter(({ name }) => name !== id && name !== time);
  if (stepsOf(real.side).length === 0)
    throw new InputError('table', 'A series needs a column of values beside its ID and time.');
  const seriesOf = ({ table, side }: Reading, role: string) =>
    groupSeries(table.column(id), asNumbers(side[clock]).values, role);
  const space = fitSpace(stepsOf(real.side));
  const realSeries = seriesOf(real, 'real');
  const embed = await trainSeriesEmbedding(space(stepsOf(real.side)), realSeries, options);
  const isThinned = realSeries.some((rows) => rows.length > MOST_STEPS);
  return {
    notes: [
      'Each series counts as one row.',
      ...(isThinned ? [`Longer series were thinned to ${MOST_STEPS} evenly spaced steps.`] : []),
    ],
    async place(reading, role) {
      const [steps, series] = [stepsOf(reading.side), seriesOf(reading, role)];
      return { points: await embed(space(steps), series), hashes: hashSeries(series, hashRows(steps)), series };
    },
  };
}

function complete(feature: NumberFeature, role: string): NumberFeature {
  const row = feature.values.findIndex(Number.isNaN);
  if (row < 0) return feature;
  throw new InputError(
    'table',
    `In the ${role} table, row ${row + 1} of column "${feature.name}" is not a number. Vectors must be complete.`,
  );
}
