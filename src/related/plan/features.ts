import { Domain, type Positions } from '../../encode/domain.js';
import { fitDomain } from '../../encode/fit-domain.js';
import { locate } from '../../encode/positions.js';
import { indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { Field } from '../../rules/fields.js';
import { type CellValue, featureOf } from '../../rules/values.js';
import type { Feature, Precision } from '../../schema/feature.js';
import { peopleOf } from '../../schema/people/people.js';
import { keyTexts } from '../../schema/related/joins.js';
import type { Database } from '../../table/database.js';
import { columnFeaturesAt, mapOf } from '../columns.js';
import { OWNER } from '../contents.js';
import { echoName } from '../echoes.js';
import { type Frame, positionsAt } from '../frame.js';
import { countName, countsFor, depthName, isCopied, labelName, realCounts, sourceName, traitName } from '../links.js';
import {
  basesOf,
  LASTS,
  lastsName,
  movesOf,
  NO_BASE,
  RECURS,
  recursName,
  sinceParents,
  startName,
  stepsOf,
  usualName,
} from '../moves.js';
import { dueName } from '../schedule.js';
import { isRepeat, lastsToEnd } from './histories.js';
import type { RealTable } from './read.js';
import { realDepths, realSources, traitsFor } from './references.js';
import { realDue } from './schedule.js';
import { summariesOf } from './summaries.js';
import { findUsual } from './usual.js';

/** A feature in its domain. `following` lists the rows in which it is known once the leading ones are. */
export interface Placed {
  readonly domain: Domain;
  readonly positions: Positions;
  following?: Uint32Array;
}

/** Gives a real frame its features: what may be released of each, and where its rows lie in that. */
export async function placeFeatures(real: RealTable, database: Database, keepRare: boolean, seed: number) {
  const { frame, people } = real;
  const { plan, structure } = frame;
  const all = indices(frame.rowCount);
  const place = (feature: Feature): Placed => {
    const random = new Random(seed, 'domain', frame.name, feature.name);
    const isPublic = plan.schema.public?.includes(feature.name) ?? false;
    const isOpen = keepRare || (isPublic && feature.kind === 'category');
    const domain = fitDomain(feature, isPublic ? peopleOf(real.table) : people, isOpen, random);
    return { domain, positions: locate(domain, feature, random) };
  };
  const map = await mapOf(plan);
  frame.fields = map.fields;
  const own = map.split(columnFeaturesAt(frame, all)).map(place);

  const follows = (field: Field, rows: Uint32Array) => {
    for (const { name } of field.split(field.model)) {
      for (const part of own) if (part.domain.data.name === name) part.following = rows;
    }
  };
  const echoes = plan.echoes.map((echo, index) => {
    const echoed = frame.echoed[index];
    for (const { own } of echo.pairs)
      follows(
        frame.field(own),
        all.filter((row) => echoed[row] >= 0),
      );
    return place(
      labelFeature(
        echoName(echo),
        Array.from(echoed, (row) => (row < 0 ? RECURS.no : RECURS.yes)),
      ),
    );
  });

  const moves = movesOf(plan).flatMap((move) => {
    const field = frame.field(move.column);
    const values = frame.numbersAt(move.column, all);
    const parts = [...basesOf(frame, move, all), ...(move === plan.time ? sinceParents(frame, move, all) : [])];
    const counted = all.filter((row) => parts.some(({ bases }) => !Number.isNaN(values[row] - bases[row])));
    follows(field, counted);
    return parts.map(({ feature, bases }) => ({
      ...place(offsetFeature(feature, field, values, bases)),
      following: all.filter((row) => Number.isNaN(bases[row])),
    }));
  });

  const { time, schedule } = plan;
  if (time?.isCensored) {
    const labels = Array.from(all, (row) => (lastsToEnd(frame, time, row) ? LASTS.yes : LASTS.no));
    moves.unshift({
      ...place(labelFeature(lastsName(time), labels)),
      following: all.filter((row) => frame.places[row] > 0),
    });
  }
  if (time && schedule)
    moves.unshift({
      ...place(labelFeature(dueName(time.column), realDue(frame, schedule, time.column))),
      following: new Uint32Array(),
    });

  const owner = frame.beyond(OWNER);
  const related = [
    ...own.map(({ domain, positions }): [Domain, Positions] => [domain, positions]),
    ...(owner?.domains ?? []).map((domain, index): [Domain, Positions] => [
      domain,
      positionsAt(owner?.positions[index] ?? new Float64Array(), frame.owners),
    ]),
  ];
  const choices = plan.references.flatMap((reference) => {
    const { link } = reference;
    const parent = frame.beyond(link) as Frame;
    const source = place(labelFeature(sourceName(structure, link), realSources(frame, reference)));
    if (parent === frame)
      return [source, place(numberFeature(depthName(structure, link), [...realDepths(frame.links[link])]))];
    if (isCopied(parent.structure)) {
      const keys = keyTexts(database.table(parent.name), structure.links[link].references);
      const labels = Array.from(frame.links[link], (row) => keys[row] ?? null);
      return [source, place(labelFeature(labelName(structure, link), labels))];
    }
    reference.traits = traitsFor(frame, reference, related);
    const traits = reference.traits.map((trait) => {
      const index = parent.feature(trait);
      const domain = new Domain({
        ...parent.domains[index].data,
        name: traitName(structure, link, trait),
        withheld: 0,
      });
      return { domain, positions: positionsAt(parent.positions[index], frame.links[link]) };
    });
    return [source, ...traits];
  });

  const labelled = [...choices, ...own];
  plan.usual = findUsual(real, labelled);
  const rest = [
    ...plan.usual.map(({ column, by, values }) => {
      const keys = labelled.find(({ domain }) => domain.data.name === by)?.positions ?? [];
      const isUsual = (cell: CellValue, row: number) => cell === values[Math.floor(keys[row])];
      const labels = frame.valuesAt(column, all).map((cell, row) => (isUsual(cell, row) ? RECURS.yes : RECURS.no));
      return labelFeature(usualName(column), labels);
    }),
    ...plan.recurring.map((column) => {
      const values = frame.comparable(column);
      return labelFeature(
        recursName(column),
        Array.from(all, (row) => (isRepeat(frame, values, row) ? RECURS.yes : RECURS.no)),
      );
    }),
    ...plan.balances
      .filter(({ opensAtZero }) => !opensAtZero)
      .map((balance) => {
        const steps = stepsOf(frame, balance, all).map((step, row) => (frame.places[row] === 0 ? step : Number.NaN));
        return offsetFeature(
          startName(balance),
          frame.field(balance.column),
          frame.numbersAt(balance.column, all),
          steps,
        );
      }),
    ...summariesOf(frame).map(({ name, values }) => numberFeature(name, [...values])),
    ...countsFor(frame.world.structure, frame.name).map(({ table, link }) =>
      numberFeature(countName(table, link), [...realCounts(frame, table, link)]),
    ),
  ].map(place);

  const placed: Placed[] = [...moves, ...choices, ...echoes, ...own, ...rest];
  frame.domains = placed.map(({ domain }) => domain);
  frame.positions = placed.map(({ positions }) => positions);
  Object.assign(plan, {
    domains: frame.domains.map(({ data }) => data),
    leading: moves.length + choices.length + echoes.length,
    own: own.length,
  });
  return placed;
}

function offsetFeature(name: string, field: Field, values: Float64Array, bases: Float64Array): Feature {
  const offsets = Array.from(values, (value, row) => {
    if (Number.isNaN(bases[row])) return NO_BASE;
    return Number.isNaN(value) ? null : field.spellable(value - bases[row]);
  });
  return numberFeature(name, offsets, field.precision);
}

function numberFeature(name: string, values: readonly CellValue[], precision: Precision = { decimals: 0 }): Feature {
  return featureOf({ kind: 'number', name, values: new Float64Array(), precision }, values);
}

function labelFeature(name: string, labels: readonly CellValue[]): Feature {
  return featureOf({ kind: 'category', name, labels: [], codes: new Int32Array() }, labels);
}
