import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkedLater, type OptionRules, TASK_RULES } from '../base/options.js';
import type { TaskOptions } from '../base/task.js';
import { AllowedRegion } from '../encode/allowed-region.js';
import { Domain, type Positions } from '../encode/domain.js';
import { cellReader, locate } from '../encode/positions.js';
import { trainingData } from '../encode/training.js';
import type { Constraint, Generator, Sampler } from '../generators/generator.js';
import { DEFAULT_MODEL, generatorNamed } from '../generators/registry.js';
import { damaged } from '../io/model-container.js';
import { Random } from '../math/random.js';
import type { ModelContents } from '../model/contents.js';
import { type Settings, samplingSettingsFor } from '../model/settings.js';
import { type FeatureMap, featureMap } from '../rules/feature-map.js';
import type { Feature, FeatureConstraint } from '../schema/feature.js';
import { peopleOf } from '../schema/people/people.js';
import { type TableInput, toTable } from '../table/rows.js';

export interface DrawOptions extends TaskOptions {
  readonly seed?: number;
  /** Above 0, draws follow the known cells more sharply than real rows do. */
  readonly guidance?: number;
  /** The model's settings for sampling, such as `steps`. */
  readonly settings?: Settings;
  /** The real table, which `adsgan` starts from. */
  readonly real?: TableInput;
}

export const DRAW_RULES: OptionRules<DrawOptions> = {
  ...TASK_RULES,
  seed: z.int(),
  guidance: z.number().min(0).max(20),
  settings: z.record(z.string(), z.unknown()),
  real: checkedLater,
};

export interface DrawMode {
  readonly independent: boolean;
  readonly bestGuess?: boolean;
}

/** The rows of a block where no generator sets it. */
const DEFAULT_BLOCK_ROWS = 8192;

/** A model made ready to draw features under constraints: the one operation behind sampling and imputing. */
export class FeatureSampler {
  private readonly readers: ReturnType<typeof cellReader>[];

  private constructor(
    readonly map: FeatureMap,
    readonly domains: readonly Domain[],
    private readonly sampler: Sampler | undefined,
    private readonly common: { guidance: number; real?: readonly Positions[] },
  ) {
    this.readers = domains.map(cellReader);
  }

  /** A job that needs constraints gives its `purpose`, for the message if the generator takes none. */
  static async open(contents: ModelContents, options: DrawOptions, purpose?: string): Promise<FeatureSampler> {
    const { name, state } = contents.generator;
    const generator = await generatorNamed(name);
    if (purpose && !generator.takesConstraints) {
      throw new InputError('option', `A ${name} model cannot ${purpose}. Fit ${DEFAULT_MODEL} or tabdiff, which can.`);
    }
    const map = await featureMap(contents.schema);
    const domains = contents.domains.map((data) => new Domain(data));
    const real = generator.needsRealRows ? realPositions(name, map, domains, options.real) : undefined;
    const settings = samplingSettingsFor(generator, name, options.settings);
    const sampler = state === undefined ? undefined : await loadSampler(generator, state, domains, settings, options);
    return new FeatureSampler(map, domains, sampler, { guidance: options.guidance ?? 0, real });
  }

  get blockRows(): number {
    return this.sampler?.blockRows ?? DEFAULT_BLOCK_ROWS;
  }

  /** A constraint that cannot be met is ignored. Known cells come back rounded to their bins, until a plan decodes them. */
  async draw(
    rows: number,
    requested: readonly FeatureConstraint[],
    mode: DrawMode,
    random: Random,
  ): Promise<Feature[]> {
    const { domains } = this;
    if (requested.length !== domains.length) throw damaged('The model', 'its features do not match its schema');
    const constraints = requested.map((constraint, index) => encodeConstraint(domains[index], constraint, random));
    const learned = constraints.filter((_, index) => domains[index].varies);
    const request = { rows, random, bestGuess: false, ...mode, ...this.common };
    const constrained = learned.some((constraint) => constraint.known || constraint.allowedRegion);
    const drawn = (await this.sampler?.draw({ ...request, constraints: constrained ? learned : undefined })) ?? [];
    let next = 0;
    return domains.map((domain, index) => {
      const positions = domain.varies ? drawn[next++] : Float64Array.from({ length: rows }, () => random.uniform());
      return this.readers[index](positions, constraints[index].allowedRegion);
    });
  }

  async release(): Promise<void> {
    await this.sampler?.release();
  }
}

async function loadSampler(
  generator: Generator,
  state: unknown,
  domains: Domain[],
  settings: unknown,
  task: TaskOptions,
) {
  try {
    return await generator.load(
      state,
      domains.filter((domain) => domain.varies),
      settings,
      task,
    );
  } catch (error) {
    throw error instanceof RangeError ? damaged('The model', error.message) : error;
  }
}

export function encodeConstraint(domain: Domain, { known, allowed }: FeatureConstraint, random: Random): Constraint {
  const region = allowed && new AllowedRegion(domain, allowed);
  return {
    known:
      known && locate(domain, known.cells, random).map((position, row) => (known.rows[row] ? position : Number.NaN)),
    allowedRegion: region?.isEmpty ? undefined : region,
  };
}

function realPositions(model: string, map: FeatureMap, domains: readonly Domain[], real?: TableInput) {
  if (!real)
    throw new InputError(
      'option',
      `${model} starts from real rows, which a model never stores. Give them with \`real\`.`,
    );
  const table = toTable(real);
  const { positions } = trainingData(map.encode(table), domains, peopleOf(table), new Random('real rows'));
  return positions.filter((_, index) => domains[index].varies);
}
