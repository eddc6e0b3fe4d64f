import type { TaskOptions } from '../../base/task.js';
import type { Positions } from '../../encode/domain.js';
import type { Constraint, Sampler } from '../../generators/generator.js';
import { generatorNamed } from '../../generators/registry.js';
import type { Random } from '../../math/random.js';
import { type Settings, samplingSettingsFor } from '../../model/settings.js';
import { type ContextFeature, varying } from '../context.js';
import type { Frame, Rows } from '../frame.js';

/** What is asked of one step's rows. Lists have an entry for each of the table's features. */
export interface StepRequest {
  readonly rows: Rows;
  readonly context: readonly ContextFeature[];
  readonly constraints: readonly Constraint[];
  /** Gets the features with only the leading ones drawn, and gives what is then known. */
  readonly follow?: (drawn: readonly Positions[]) => readonly Constraint[];
  readonly independent: boolean;
  readonly random: Random;
}

/** A table's generator, with the features that it does not learn drawn beside it. */
export class FeatureDrawer {
  private constructor(private readonly sampler?: Sampler) {}

  static async open(frame: Frame, context: readonly ContextFeature[], options: TaskOptions & { settings?: Settings }) {
    const { name, state } = frame.plan.generator;
    if (state === undefined) return new FeatureDrawer();
    const generator = await generatorNamed(name);
    const settings = samplingSettingsFor(generator, name, options.settings);
    const domains = varying(frame).map((index) => frame.domains[index]);
    return new FeatureDrawer(
      await generator.load(
        state,
        domains,
        settings,
        options,
        context.map(({ domain }) => domain),
      ),
    );
  }

  async draw(
    frame: Frame,
    { rows, context, constraints, follow, independent, random }: StepRequest,
  ): Promise<Positions[]> {
    const learned = this.sampler ? varying(frame) : [];
    const drawn = frame.domains.map((domain, index): Positions => {
      const { known, allowedRegion } = constraints[index];
      // Unless rows must be independent, each takes its own stretch of the domain, so that counts come out even.
      const strata = learned.includes(index) ? new Uint32Array() : random.choose(rows.length);
      return Float64Array.from(strata, (stratum, i) => {
        if (known && !Number.isNaN(known[i])) return known[i];
        const share = independent || !domain.varies ? random.uniform() : (stratum + random.uniform()) / rows.length;
        return allowedRegion?.positionIn(0, domain.pieces, share) ?? domain.positionAt(share * domain.totalMass);
      });
    });
    if (!this.sampler) {
      follow?.(drawn);
      return drawn;
    }
    const fill = (positions: readonly Positions[]) => {
      for (const [place, cells] of positions.entries()) drawn[learned[place]] = cells;
      return drawn;
    };
    const ofLearned = (all: readonly Constraint[]) => learned.map((index) => all[index]);
    const past = { cells: learned.map((index) => frame.positions[index]), rows, places: frame.places };
    const isConstrained = constraints.some(({ known, allowedRegion }) => known || allowedRegion);
    return fill(
      await this.sampler.draw({
        rows: rows.length,
        random,
        independent,
        guidance: 0,
        bestGuess: false,
        constraints: isConstrained ? ofLearned(constraints) : undefined,
        context: context.map(({ at }) => at(rows)),
        past: frame.plan.hasHistories ? past : undefined,
        next: follow && {
          leading: learned.filter((index) => index < frame.plan.leading).length,
          follow: (leading) => ofLearned(follow(fill(leading))),
        },
      }),
    );
  }

  async release(): Promise<void> {
    await this.sampler?.release();
  }
}
