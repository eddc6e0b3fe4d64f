import type { z } from 'zod';
import type { TaskOptions } from '../base/task.js';
import type { AllowedRegion } from '../encode/allowed-region.js';
import type { Domain, Positions } from '../encode/domain.js';
import type { Contributors, PrivateRun } from '../encode/private/people.js';
import type { TrainingData } from '../encode/training.js';
import type { Pretrained } from '../language/pretrained.js';
import type { Random } from '../math/random.js';
import type { Checkpoint, LossCurve } from '../nn/train.js';

export type Effort = 'quick' | 'standard' | 'best';

/** A way to learn rows and draw new ones. It sees encoded features only, at least one of which varies. */
export interface Generator<Settings = unknown, State = unknown> {
  /** Goes up when saved states change their meaning. */
  readonly version: number;
  /** Steps that each bring a saved state up by one version, keyed by the version that they start from. */
  readonly migrations?: Readonly<Record<number, (state: unknown) => unknown>>;
  /** A strict object whose keys `--set` reaches. Every key is optional or has a default. */
  readonly settings: z.ZodType<Settings>;
  /** Those of the settings that `load` reads. Sampling refuses the others. */
  readonly samplingSettings?: readonly string[];
  /** Named groups of settings, for `--preset`. */
  readonly presets?: Readonly<Record<string, Partial<Settings>>>;
  /** What a model file keeps: JSON values and typed arrays, with every constant that `load` needs. */
  readonly state: z.ZodType<State>;
  /** Whether `draw` honours constraints, as imputing and conditioning need. */
  readonly takesConstraints: boolean;
  /** Whether `draw` starts from real rows, which must then be given at sampling time. */
  readonly needsRealRows?: boolean;
  /** Whether `fit` starts from the pretrained model that the user names. */
  readonly needsLanguageModel?: boolean;
  /** Whether it reads the `context` of `TrainingData` and `DrawRequest`. Other generators must not be given any. */
  readonly takesContext?: boolean;
  fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>>;
  /**
   * Present if it can be trained with differential privacy. The domains are already private; the positions are real
   * and may reach the state only through the accountant.
   */
  fitPrivately?(data: TrainingData, settings: Settings, context: PrivateFitContext): Promise<State>;
  /**
   * `settings` holds what the user set for this sampling run, such as a number of steps. `contextDomains` are those of
   * the context features that it was fitted with.
   */
  load(
    state: State,
    domains: readonly Domain[],
    settings: Settings,
    task: TaskOptions,
    contextDomains?: readonly Domain[],
  ): Promise<Sampler>;
}

export interface FitContext {
  readonly random: Random;
  readonly effort: Effort;
  readonly maxSeconds?: number;
  /** Present when the user named a checkpoint file. Pass both fields on to `train`. */
  readonly checkpoints?: { readonly resume?: Checkpoint; onCheckpoint(checkpoint: Checkpoint): Promise<void> };
  /** Present for a generator that `needsLanguageModel`. */
  readonly languageModel?: Pretrained;
  readonly task: TaskOptions;
}

export interface PrivateFitContext extends PrivateRun {
  readonly contributors: Contributors;
  readonly effort: Effort;
}

export interface Fitted<State> {
  readonly state: State;
  readonly curve: LossCurve;
}

export interface Sampler {
  /** How many rows to ask for at a time. It may depend on the model, but not on the machine. */
  readonly blockRows: number;
  /** The positions of each feature. The same request gives the same result. */
  draw(request: DrawRequest): Promise<Positions[]>;
  release(): Promise<void>;
}

/** Plain sampling, conditioning and imputing are this one request. */
export interface DrawRequest {
  readonly rows: number;
  readonly random: Random;
  /** One for each feature, or none at all. */
  readonly constraints?: readonly Constraint[];
  /** The cells of each context feature, one for each row. NaN where a value is withheld. */
  readonly context?: readonly Positions[];
  readonly past?: Past;
  /** Gets the cells of the `leading` features once they are drawn, and gives the cells that are then known. */
  readonly next?: { readonly leading: number; follow(drawn: readonly Positions[]): readonly Constraint[] };
  /** Rows must not depend on each other, even slightly. */
  readonly independent: boolean;
  /** The weight of classifier-free guidance. 0 gives calibrated draws. */
  readonly guidance: number;
  /** Give each open cell's likeliest category or expected number, not a draw. */
  readonly bestGuess: boolean;
  /** The real rows, for a generator that needs them. */
  readonly real?: readonly Positions[];
}

/** The histories that the rows of a request continue. */
export interface Past {
  /** Each feature in a table in which one history's rows stand together and in order. */
  readonly cells: readonly Positions[];
  /** Where each row of the request will stand in that table. */
  readonly rows: ArrayLike<number>;
  /** For each row of that table, how many of its history come before it. */
  readonly places: Int32Array;
}

export interface Constraint {
  /** NaN where the cell is to be drawn. */
  readonly known?: Positions;
  /** Where drawn cells must lie. Never empty. */
  readonly allowedRegion?: AllowedRegion;
  /** For each row, the positions between which a number should lie, or NaN. Only for a generator that `takesContext`. */
  readonly bounds?: { readonly low: Positions; readonly high: Positions };
}
