import { InputError } from '../base/errors.js';
import { Random } from '../math/random.js';
import type { Block } from '../schema/codec.js';
import type { Allowed, Feature, FeatureConstraint } from '../schema/feature.js';
import { intersect } from '../schema/kinds/labels.js';
import type { Rule } from '../schema/rule.js';
import { describeRule } from './describe.js';
import type { Field } from './fields.js';
import { solverFor } from './kinds/index.js';
import { joinFormulas } from './kinds/system.js';
import { UsedKeys } from './kinds/unique.js';
import { leaveRegions } from './leave-regions.js';
import { makeUnique } from './make-unique.js';
import { replaceFailed, solve } from './repair.js';
import { LOCKED, RepairColumn } from './repair-column.js';
import { type BoundRule, RowEditor } from './row-editor.js';
import { RowMender } from './row-mender.js';
import type { RuleSolver } from './solver.js';
import { type CellValue, featureOf, isNothing, valuesOf } from './values.js';

/** Each column as one feature. */
export type ColumnFeatures = Map<Field, Feature | undefined>;

/** What is asked of each column. */
export type ColumnConstraints = Map<Field, FeatureConstraint>;

/** How one block's drawn columns may be changed. */
export interface RepairLimits {
  readonly allowed?: ReadonlyMap<Field, Allowed>;
  /** The real cells, and 1 for each that stays as it is, because it is known or is not to be filled. */
  readonly kept?: ReadonlyMap<Field, { readonly cells: Feature; readonly rows: Uint8Array }>;
  readonly evenOut?: boolean;
  /** The keys that earlier blocks have used. */
  readonly usedKeys?: UsedKeys;
}

/** Rules that decide which cells are filled go before those that compute, and orders go last. */
const PRECEDENCE: readonly Rule['kind'][] = [
  'step',
  'oneHot',
  'empty',
  'lookup',
  'copy',
  'elapsed',
  'sum',
  'product',
  'function',
  'bands',
  'order',
];

/** With fewer rows, exchanging values between them would move each too far. */
const EVEN_OUT_ROWS = 500;

/** All the rules of a schema, applied together. */
export class RuleSet {
  /** The solvers that add a feature, in the order of those features. */
  readonly extras: readonly RuleSolver[];
  /** The columns that are not learned, each with the solver that gives it. */
  readonly derived = new Map<Field, RuleSolver>();
  /** Solvers that share no column with those of another group, each after the ones that compute its inputs. */
  private readonly groups: RuleSolver[][];
  /** Rules that only forbid some rows, and those that compare rows. Both are enforced after the groups. */
  private readonly exclusions: RuleSolver[];
  private readonly uniques: RuleSolver[];
  private readonly members: Set<Field>;

  constructor(rules: readonly Rule[], fields: readonly Field[]) {
    const solvers = rules.map((rule) => solverFor(rule, fields));
    this.extras = solvers.filter((solver) => solver.extra);
    this.members = new Set(solvers.flatMap((solver) => solver.members));
    for (const solver of solvers) {
      if (!solver.expand || solver.members.some((field) => this.derived.has(field))) continue;
      for (const field of solver.members) this.derived.set(field, solver);
    }
    const keys = new Set<Field>();
    for (const solver of solvers) {
      const [column, key] = solver.members;
      if (!solver.derive || this.derived.has(column) || this.derived.has(key) || keys.has(column)) continue;
      this.derived.set(column, solver);
      keys.add(key);
    }
    this.exclusions = solvers.filter(({ rule }) => rule.kind === 'never' || rule.kind === 'different');
    this.uniques = solvers.filter(({ rule }) => rule.kind === 'unique');
    this.groups = connected(inputsFirst(solvers.filter(({ rule }) => PRECEDENCE.includes(rule.kind))));
  }

  extraFeatures(columnFeatures: ColumnFeatures): Feature[] {
    return this.extras.flatMap(
      (solver) => solver.extra?.(solver.members.map((field) => read(columnFeatures.get(field)))) ?? [],
    );
  }

  /** An added feature is known in the rows where all of its columns are. */
  extraConstraints(constraints: ColumnConstraints): FeatureConstraint[] {
    return this.extras.map(({ members, extra, narrowExtra }) => {
      const sets = members.map((field) => constraints.get(field)?.allowed);
      const isAsked = narrowExtra && sets.some(Boolean);
      const asked = isAsked ? { allowed: narrowExtra(members.map(({ codec }, i) => sets[i] ?? codec.allow([]))) } : {};
      const known = members.flatMap((field) => constraints.get(field)?.known ?? []);
      if (!extra || known.length < members.length) return asked;
      const rows = known[0].rows.map((_, row) => Number(known.every((member) => member.rows[row])));
      return { ...asked, known: { cells: extra(known.map(({ cells }) => valuesOf(cells))), rows } };
    });
  }

  /** Adds what the conditions on some columns imply for others, so that generators draw rows that nearly fit. */
  narrow(asked: ReadonlyMap<Field, Allowed>): Map<Field, Allowed> {
    const allowed = new Map(asked);
    const solvers = [...this.groups.flat(), ...this.exclusions];
    for (let round = 0, isChanged = true; isChanged && round <= solvers.length; round++) {
      isChanged = false;
      for (const solver of solvers.filter(({ members }) => members.some((field) => allowed.has(field)))) {
        const before = solver.members.map((field) => allowed.get(field) ?? field.codec.allow([]));
        solver.narrow?.(before).forEach((implied, i) => {
          const after = implied && intersect(before[i], implied);
          if (!after || JSON.stringify(after) === JSON.stringify(before[i])) return;
          if (isNothing(solver.members[i].isNumber ? after : { ...after, ranges: [] })) throw contradiction([solver]);
          allowed.set(solver.members[i], after);
          isChanged = true;
        });
      }
    }
    return allowed;
  }

  /** Adds the cells that follow from the known ones, so that generators draw the others to match. */
  deduce(constraints: ColumnConstraints, rows: number): ColumnConstraints {
    const deduced = new Map(constraints);
    for (const solvers of this.groups) {
      const columns = columnsOf(solvers, (field) => {
        const { known } = constraints.get(field) ?? {};
        return new RepairColumn(
          field,
          known ? valuesOf(known.cells) : new Array<CellValue>(rows).fill(null),
          known?.rows.slice(),
        );
      });
      const steps = solvers.map((solver) => solver.bind(solver.members.map(columns.of), { random: new Random() }));
      for (let row = 0; row < rows; row++) while (steps.some((step) => step.deduce?.(row)));
      for (const { field, values, fixed } of columns.all) {
        if (!field.model || !fixed.includes(1)) continue;
        deduced.set(field, {
          ...constraints.get(field),
          known: { cells: featureOf(field.model, values), rows: fixed },
        });
      }
    }
    return deduced;
  }

  /** The drawn columns, with the derived ones added and every rule made true. */
  enforce(drawn: ColumnFeatures, extras: readonly Feature[], block: Block, limits: RepairLimits): ColumnFeatures {
    const { allowed, kept, usedKeys = new UsedKeys() } = limits;
    const evenOut = limits.evenOut === true && block.rows >= EVEN_OUT_ROWS;
    const features = this.withDerived(drawn, extras);
    const random = new Random(block.seed, 'rules', block.firstRow);
    const columns = columnsOf([...this.groups.flat(), ...this.exclusions, ...this.uniques], (field) => {
      const values = read(features.get(field));
      const real = kept?.get(field);
      read(real?.cells).forEach((value, row) => {
        if (real?.rows[row]) values[row] = value;
      });
      return new RepairColumn(field, values, real?.rows.slice(), allowed?.get(field), features.get(field));
    });
    const bind = (solver: RuleSolver): BoundRule => {
      const members = solver.members.map(columns.of);
      const step = solver.bind(members, { random, evenOut, extra: extras[this.extras.indexOf(solver)] });
      return { solver, members, step };
    };
    const replace = (failed: readonly number[], rules: readonly BoundRule[], linked: readonly RepairColumn[]) => {
      if (kept || replaceFailed(failed, linked) || !linked.some(({ isRestricted }) => isRestricted)) return;
      const broken = rules.filter(({ step }) => failed.some((row) => step.holds?.(row) === false));
      throw contradiction(broken.map(({ solver }) => solver));
    };

    const groups = this.groups.map((solvers) => {
      const rules = solvers.map(bind);
      const mender = new RowMender(joinFormulas(rules, random));
      replace(solve(mender, evenOut), rules, mender.columns);
      return { rules, mender };
    });
    if (this.exclusions.length + this.uniques.length > 0) {
      const exclusions = this.exclusions.map(bind);
      const editor = new RowEditor(groups, exclusions, [...features.values()], random);
      replace(leaveRegions(exclusions, editor, limits.evenOut === true), exclusions, columns.all);
      const keys = this.uniques.filter(({ rule }) => !usedKeys.of(rule).isExhausted);
      for (const { rule, members } of keys) {
        makeUnique(members.map(columns.of), usedKeys.of(rule), editor);
        for (const { fixed } of members.map(columns.of))
          fixed.forEach((state, row) => {
            fixed[row] = state || LOCKED;
          });
      }
      if (keys.length > 0) leaveRegions(exclusions, editor, limits.evenOut === true);
    }
    for (const { field, values, drawn: before, generated } of columns.all) {
      const isSame = !kept && values.every((value, row) => value === before[row]);
      if (generated && !isSame) features.set(field, featureOf(generated, values));
    }
    return features;
  }

  private withDerived(drawn: ColumnFeatures, extras: readonly Feature[]): ColumnFeatures {
    const features = new Map(drawn);
    for (const solver of new Set(this.derived.values())) {
      const { expand, derive, members } = solver;
      const made = expand?.(extras[this.extras.indexOf(solver)]) ?? [derive?.(read(drawn.get(members[1])))];
      for (const [i, feature] of made.entries()) features.set(members[i], feature);
    }
    return features;
  }

  keysIn(featureFor: (field: Field) => Feature | undefined): UsedKeys {
    const used = new UsedKeys();
    for (const { rule, members } of this.uniques)
      used.of(rule).addRows(members.map((field) => read(featureFor(field))));
    return used;
  }

  has(field: Field): boolean {
    return this.members.has(field);
  }
}

function read(feature: Feature | undefined): CellValue[] {
  return feature ? valuesOf(feature) : [];
}

function contradiction(solvers: readonly RuleSolver[]): InputError {
  const rules = solvers.map(({ rule }) => `"${describeRule(rule)}"`).join(' and ');
  return new InputError(
    'schema',
    `No row that the model can draw meets the conditions and keeps to ${rules}. Drop or widen one.`,
  );
}

function columnsOf(solvers: readonly RuleSolver[], make: (field: Field) => RepairColumn) {
  const fields = [...new Set(solvers.flatMap((solver) => solver.members))];
  const all = fields.map(make);
  const places = new Map(fields.map((field, place) => [field, place]));
  return { all, of: (field: Field) => all[places.get(field) ?? -1] };
}

function inputsFirst(solvers: readonly RuleSolver[]): RuleSolver[] {
  const ranked = solvers.toSorted((a, b) => PRECEDENCE.indexOf(a.rule.kind) - PRECEDENCE.indexOf(b.rule.kind));
  const seen = new Set<RuleSolver>();
  const sorted: RuleSolver[] = [];
  const visit = (solver: RuleSolver) => {
    if (seen.has(solver)) return;
    seen.add(solver);
    const inputs = solver.members.slice(1);
    for (const other of ranked) if (inputs.includes(other.members[0])) visit(other);
    sorted.push(solver);
  };
  ranked.forEach(visit);
  return sorted;
}

function connected(solvers: readonly RuleSolver[]): RuleSolver[][] {
  const groupOf = new Map<Field, Set<Field>>();
  for (const { members } of solvers) {
    const group = new Set(members.flatMap((field) => [...(groupOf.get(field) ?? [field])]));
    for (const field of group) groupOf.set(field, group);
  }
  return [...new Set(groupOf.values())].map((group) => solvers.filter(({ members }) => group.has(members[0])));
}
