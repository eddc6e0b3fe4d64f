import { z } from 'zod';
import { float32Shape } from '../base/array-shapes.js';
import { InputError } from '../base/errors.js';
import { Random } from '../math/random.js';
import { type Shape, sizeOf } from './shape.js';
import { constant, type Node, Tensor } from './tensor.js';

const variableOfNode = new WeakMap<Node, Variable>();

/** A tensor that keeps its value between runs. Values are replaced, never changed in place, so a reference is a snapshot. */
export class Variable extends Tensor<'float32'> {
  /** Whether anything outside a running program may hold the present value. */
  private shared = true;

  constructor(
    shape: Shape,
    private current: Float32Array = new Float32Array(sizeOf(shape)),
    readonly name = '',
  ) {
    super({ operator: 'variable', inputs: [] }, shape);
    variableOfNode.set(this.node, this);
  }

  static at(node: Node): Variable | undefined {
    return variableOfNode.get(node);
  }

  get value(): Float32Array {
    this.shared = true;
    return this.current;
  }

  set value(value: Float32Array) {
    this.shared = true;
    this.current = value;
  }

  /** The value, good only until the next `advance`. */
  borrow(): Float32Array {
    return this.current;
  }

  /** Takes over `next`, and gives back the old value's memory unless it is somebody's snapshot. */
  advance(next: Float32Array): ArrayBuffer[] {
    const spent = this.shared ? [] : [this.current.buffer as ArrayBuffer];
    this.shared = false;
    this.current = next;
    return spent;
  }
}

export const savedWeightsShape = z.record(
  z.string(),
  float32Shape.refine((values) => values.every(Number.isFinite)),
);
export type SavedWeights = Record<string, Float32Array>;

export type Initialiser = (size: number, random: Random) => Float32Array;

export function uniform(bound: number): Initialiser {
  return (size, random) => random.uniforms(size, -bound, bound);
}

export function normal(deviation: number): Initialiser {
  return (size, random) => random.normals(size, deviation);
}

export function filled(value: number): Initialiser {
  return (size) => new Float32Array(size).fill(value);
}

/**
 * A network's variables by name, made on first use from a seed or from a saved model.
 * A network is then a plain function of its weights, and calling it twice shares them.
 */
export class Weights {
  constructor(
    private readonly source: Random | SavedWeights,
    private readonly prefix = '',
    private readonly entries = new Map<string, { variable: Variable; learned: boolean }>(),
    private readonly start: SavedWeights = {},
  ) {}

  /** For fine-tuning: variables take their values from `start`, and those that it lacks from the seed. */
  static startingFrom(start: SavedWeights, random: Random): Weights {
    return new Weights(random, '', new Map(), start);
  }

  /** The same store, seen from inside one layer. */
  scope(name: string | number): Weights {
    return new Weights(this.source, `${this.prefix}${name}.`, this.entries, this.start);
  }

  /** A starting value as a constant, which the runtime packs once. It is neither learned nor saved. */
  frozen(name: string, shape: Shape): Tensor {
    return constant(this.start[this.prefix + name], shape);
  }

  parameter(name: string, shape: Shape, initialiser: Initialiser): Variable {
    return this.variable(name, shape, initialiser, true);
  }

  /** A variable that is saved but has no gradient, such as a running mean. */
  statistic(name: string, shape: Shape, initialiser: Initialiser): Variable {
    return this.variable(name, shape, initialiser, false);
  }

  /** The learned variables made so far in this scope. */
  get parameters(): Variable[] {
    return this.inScope().flatMap(({ variable, learned }) => (learned ? [variable] : []));
  }

  /** Parameters and statistics. */
  get variables(): Variable[] {
    return this.inScope().map(({ variable }) => variable);
  }

  /** This scope's values, under their full names. */
  save(): SavedWeights {
    return Object.fromEntries(this.variables.map(({ name, value }) => [name, value]));
  }

  private inScope() {
    return [...this.entries.values()].filter(({ variable }) => variable.name.startsWith(this.prefix));
  }

  private variable(shortName: string, shape: Shape, initialiser: Initialiser, learned: boolean): Variable {
    const name = this.prefix + shortName;
    const existing = this.entries.get(name);
    if (existing) return existing.variable;
    const value =
      this.start[name] ?? (this.source instanceof Random ? initialiser(sizeOf(shape), this.source) : this.source[name]);
    if (value?.length !== sizeOf(shape)) {
      throw new InputError(
        'model',
        `The model is damaged: its weights "${name}" do not match its network. Fit it again.`,
      );
    }
    const variable = new Variable(shape, value, name);
    this.entries.set(name, { variable, learned });
    return variable;
  }
}
