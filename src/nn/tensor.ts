import { ANY, axisOf, broadcast, repeatedAxes, type Shape, sameShape, sizeOf } from './shape.js';

export type DataType = 'float32' | 'int32' | 'int64' | 'bool';
export type Attribute = number | string | { readonly float: number } | readonly number[];
type Gradients = (Tensor | undefined)[];

/** One operator in the graph. `backward` maps gradients of its outputs to gradients of its inputs, as graph nodes. */
export interface Node {
  readonly operator: string;
  readonly inputs: readonly Tensor[];
  readonly attributes?: Readonly<Record<string, Attribute>>;
  readonly outputCount?: number;
  readonly backward?: (outputGradients: Gradients) => Gradients;
  /** The contents of a constant. */
  readonly data?: Float32Array | Int32Array | BigInt64Array;
}

export type Operand = Tensor | number;

/** A value in a lazy graph. Nothing is computed until `compile` turns the graph into a program. */
export class Tensor<Type extends DataType = DataType> {
  constructor(
    readonly node: Node,
    readonly shape: Shape,
    readonly type: Type = 'float32' as Type,
    readonly outputIndex = 0,
  ) {}

  /** The length of the last axis. */
  get width(): number {
    return this.shape[this.shape.length - 1];
  }

  add(other: Operand): Tensor {
    return binary('Add', this, other, (g) => [g, g]);
  }

  sub(other: Operand): Tensor {
    return binary('Sub', this, other, (g) => [g, g.neg()]);
  }

  mul(other: Operand): Tensor {
    return binary('Mul', this, other, (g, b) => [g.mul(b), g.mul(this)]);
  }

  div(other: Operand): Tensor {
    return binary('Div', this, other, (g, b, y) => [g.div(b), g.mul(y).div(b).neg()]);
  }

  maximum(other: Operand): Tensor {
    return binary('Max', this, other, (g, b) => route(g, this.greater(b)));
  }

  minimum(other: Operand): Tensor {
    return binary('Min', this, other, (g, b) => route(g, this.less(b)));
  }

  /** 1 where this is the greater, else 0. */
  greater(other: Operand): Tensor {
    return compare('Greater', this, other);
  }

  less(other: Operand): Tensor {
    return compare('Less', this, other);
  }

  equal(other: Operand): Tensor {
    return compare('Equal', this, other);
  }

  neg(): Tensor {
    return unary('Neg', this, (g) => g.neg());
  }

  /** 1 − x. */
  complement(): Tensor {
    return scalar(1).sub(this);
  }

  square(): Tensor {
    return operation('Mul', [this, this], this.shape, (g) => [g.mul(this).mul(2)]);
  }

  sqrt(): Tensor {
    return unary('Sqrt', this, (g, y) => g.div(y).mul(0.5));
  }

  exp(): Tensor {
    return unary('Exp', this, (g, y) => g.mul(y));
  }

  log(): Tensor {
    return unary('Log', this, (g) => g.div(this));
  }

  /** For a positive base. */
  pow(exponent: Operand): Tensor {
    return this.log().mul(exponent).exp();
  }

  sin(): Tensor {
    return unary('Sin', this, (g) => g.mul(this.cos()));
  }

  cos(): Tensor {
    return unary('Cos', this, (g) => g.mul(this.sin()).neg());
  }

  abs(): Tensor {
    return unary('Abs', this, (g) => g.mul(operation('Sign', [this], this.shape)));
  }

  tanh(): Tensor {
    return unary('Tanh', this, (g, y) => g.mul(y.square().complement()));
  }

  sigmoid(): Tensor {
    return unary('Sigmoid', this, (g, y) => g.mul(y.sub(y.square())));
  }

  softplus(): Tensor {
    return unary('Softplus', this, (g) => g.mul(this.sigmoid()));
  }

  relu(): Tensor {
    return unary('Relu', this, (g, y) => g.mul(isPositive(y)));
  }

  leakyRelu(slope: number): Tensor {
    const backward = (g: Tensor, y: Tensor) => [g.mul(isPositive(y).maximum(slope))];
    return operation('LeakyRelu', [this], this.shape, backward, { alpha: { float: slope } });
  }

  elu(): Tensor {
    return unary('Elu', this, (g, y) => g.mul(y.clip(-1, 0).add(1)));
  }

  silu(): Tensor {
    const gate = this.sigmoid();
    return operation('Mul', [this, gate], this.shape, (g, y) => [g.mul(gate.add(y.sub(y.mul(gate))))]);
  }

  /** GPT-2's tanh form, written as a sigmoid, which takes fewer passes. */
  gelu(): Tensor {
    const linear = 2 * Math.sqrt(2 / Math.PI);
    const curve = this.square().mul(0.044715 * linear);
    const gate = curve.add(linear).mul(this).sigmoid();
    return operation('Mul', [this, gate], this.shape, (g, y) => [
      g.mul(gate.add(y.sub(y.mul(gate)).mul(curve.mul(3).add(linear)))),
    ]);
  }

  clip(low: number, high: number): Tensor {
    return operation('Clip', [this, scalar(low), scalar(high)], this.shape, (g, y) => [g.mul(y.equal(this))]);
  }

  /** The same values, through which no gradient flows. */
  detach(): Tensor {
    return operation('Identity', [this], this.shape);
  }

  /** `clip` as a guard against overflow: the gradient passes as if nothing had been clipped. */
  guard(low: number, high: number): Tensor {
    return operation('Clip', [this, scalar(low), scalar(high)], this.shape, (g) => [g]);
  }

  /** Over the last axis. */
  softmax(): Tensor {
    return unary('Softmax', this, (g, y) => y.mul(g.sub(g.mul(y).sum(-1))));
  }

  logSoftmax(): Tensor {
    return unary('LogSoftmax', this, (g, y) => g.sub(y.exp().mul(g.sum(-1))));
  }

  /** Sums along `axes`, which stay with length 1; with none given, sums everything to a scalar. */
  sum(...axes: number[]): Tensor {
    return reduce('ReduceSum', this, axes, (g) => g.expand(this.shape));
  }

  mean(...axes: number[]): Tensor {
    const share = (y: Tensor) => sizeOf(y.shape) / sizeOf(this.shape);
    return reduce('ReduceMean', this, axes, (g, y) => g.mul(share(y)).expand(this.shape));
  }

  max(...axes: number[]): Tensor {
    return reduce('ReduceMax', this, axes, (g, y) => g.mul(this.equal(y)));
  }

  min(...axes: number[]): Tensor {
    return reduce('ReduceMin', this, axes, (g, y) => g.mul(this.equal(y)));
  }

  /** One length may be `ANY`, to be worked out from the others. */
  reshape(...lengths: number[]): Tensor<Type> {
    const rest = this.shape.includes(ANY) ? ANY : sizeOf(this.shape) / -sizeOf(lengths);
    const shape = lengths.map((length) => (length === ANY ? rest : length));
    if (sameShape(shape, this.shape)) return this;
    const { node } = operation('Reshape', [this, integers(shape)], shape, (g) => [g.reshape(...this.shape)]);
    return new Tensor(node, shape, this.type);
  }

  /** Repeats along the axes that broadcasting would. */
  expand(shape: Shape): Tensor {
    if (sameShape(shape, this.shape)) return this;
    return operation('Expand', [this, integers(shape)], shape, (g) => [sumToShape(g, this.shape)]);
  }

  /** Reorders axes; by default swaps the last two. */
  transpose(order = swapLastTwo(this.shape.length)): Tensor {
    const inverse = order.map((_, axis) => order.indexOf(axis));
    const shape = order.map((axis) => this.shape[axis]);
    return operation('Transpose', [this], shape, (g) => [g.transpose(inverse)], { perm: order });
  }

  slice(start: number, end: number, axis = -1): Tensor {
    const along = axisOf(this.shape, axis);
    if (start === 0 && end === this.shape[along]) return this;
    const bounds = [integers([start]), integers([end]), integers([along])];
    const margin = (length: number) => zeros(this.shape.with(along, length));
    return operation('Slice', [this, ...bounds], this.shape.with(along, end - start), (g) => [
      concat([margin(start), g, margin(this.shape[along] - end)], along),
    ]);
  }

  /** Consecutive slices of the given lengths, which is cheaper to differentiate than slicing each. */
  split(lengths: readonly number[], axis = -1): Tensor[] {
    const along = axisOf(this.shape, axis);
    if (lengths.length === 1) return [this];
    const shapes = lengths.map((length) => this.shape.with(along, length));
    const node: Node = {
      operator: 'Split',
      inputs: [this, integers(lengths)],
      attributes: { axis: along },
      outputCount: lengths.length,
      backward: (gradients) => [
        concat(
          shapes.map((shape, part) => gradients[part] ?? zeros(shape)),
          along,
        ),
      ],
    };
    return shapes.map((shape, part) => new Tensor(node, shape, 'float32', part));
  }
}

/** A tensor computed by one operator. `backward` gets the gradient of the result, and the result. */
export function operation(
  operator: string,
  inputs: readonly Tensor[],
  shape: Shape,
  backward?: (gradient: Tensor, result: Tensor) => Gradients,
  attributes?: Node['attributes'],
): Tensor {
  const result: Tensor = new Tensor(
    { operator, inputs, attributes, backward: backward && (([g]) => (g ? backward(g, result) : [])) },
    shape,
  );
  return result;
}

/** A placeholder for values that are fed to each run. */
export function input(shape: Shape): Tensor<'float32'> {
  return new Tensor({ operator: 'input', inputs: [] }, shape);
}

export function indexInput(shape: Shape): Tensor<'int32'> {
  return new Tensor({ operator: 'input', inputs: [] }, shape, 'int32');
}

export function constant(values: ArrayLike<number>, shape: Shape = [values.length]): Tensor {
  if (values.length !== sizeOf(shape)) throw new Error(`${values.length} values do not fill the shape [${shape}]`);
  const data = values instanceof Float32Array ? values : Float32Array.from(values);
  return new Tensor({ operator: 'constant', inputs: [], data }, shape);
}

export function indexConstant(values: ArrayLike<number>, shape: Shape = [values.length]): Tensor<'int32'> {
  return new Tensor({ operator: 'constant', inputs: [], data: Int32Array.from(values) }, shape, 'int32');
}

export function scalar(value: number): Tensor {
  return constant([value], []);
}

export function zeros(shape: Shape): Tensor {
  return constant(new Float32Array(sizeOf(shape)), shape);
}

/** Axes, lengths and the like, which operators take as 64-bit inputs. */
export function integers(values: readonly number[]): Tensor {
  const data = BigInt64Array.from(values, BigInt);
  return new Tensor({ operator: 'constant', inputs: [], data }, [values.length], 'int64');
}

/** Joins tensors along an axis. Empty ones are left out. */
export function concat(tensors: readonly Tensor[], axis = -1): Tensor {
  const along = axisOf(tensors[0].shape, axis);
  const parts = tensors.filter((tensor) => tensor.shape[along] !== 0);
  if (parts.length <= 1) return parts[0] ?? tensors[0];
  const lengths = parts.map((part) => part.shape[along]);
  const shape = parts[0].shape.with(
    along,
    lengths.reduce((total, length) => total + length),
  );
  return operation('Concat', parts, shape, (g) => g.split(lengths, along), { axis: along });
}

/** Undoes broadcasting in a gradient. */
export function sumToShape(gradient: Tensor, shape: Shape): Tensor {
  const axes = repeatedAxes(shape, gradient.shape);
  return (axes.length > 0 ? gradient.sum(...axes) : gradient).reshape(...shape);
}

export function cast<Type extends 'float32' | 'int32'>(tensor: Tensor, type: Type): Tensor<Type> {
  const attributes = { to: type === 'float32' ? 1 : 6 };
  return new Tensor({ operator: 'Cast', inputs: [tensor], attributes }, tensor.shape, type);
}

function asTensor(operand: Operand): Tensor {
  return typeof operand === 'number' ? scalar(operand) : operand;
}

function unary(operator: string, x: Tensor, backward: (gradient: Tensor, result: Tensor) => Tensor): Tensor {
  return operation(operator, [x], x.shape, (g, y) => [backward(g, y)]);
}

function binary(
  operator: string,
  a: Tensor,
  other: Operand,
  backward: (gradient: Tensor, b: Tensor, result: Tensor) => Tensor[],
): Tensor {
  const b = asTensor(other);
  return operation(operator, [a, b], broadcast(a.shape, b.shape), (g, y) =>
    backward(g, b, y).map((gradient, side) => sumToShape(gradient, [a, b][side].shape)),
  );
}

function compare(operator: string, a: Tensor, other: Operand): Tensor {
  const b = asTensor(other);
  return cast(new Tensor({ operator, inputs: [a, b] }, broadcast(a.shape, b.shape), 'bool'), 'float32');
}

/** `greater(0)` in one pass instead of two: a ramp from 0 to 1, too steep for any value to land on it. */
function isPositive(x: Tensor): Tensor {
  return operation('HardSigmoid', [x], x.shape, undefined, { alpha: { float: 2 ** 126 }, beta: { float: 0 } });
}

function route(gradient: Tensor, toFirst: Tensor): Tensor[] {
  return [gradient.mul(toFirst), gradient.mul(toFirst.complement())];
}

function reduce(operator: string, x: Tensor, axes: number[], backward: (g: Tensor, y: Tensor) => Tensor): Tensor {
  if (axes.length === 0) return operation(operator, [x], [], (g, y) => [backward(g, y)], { keepdims: 0 });
  const along = axes.map((axis) => axisOf(x.shape, axis));
  const shape = x.shape.map((length, axis) => (along.includes(axis) ? 1 : length));
  return operation(operator, [x, integers(along)], shape, (g, y) => [backward(g, y)]);
}

function swapLastTwo(rank: number): number[] {
  return Array.from({ length: rank }, (_, axis) => (axis < rank - 2 ? axis : 2 * rank - 3 - axis));
}
