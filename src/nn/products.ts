import { ANY, broadcast, sameShape } from './shape.js';
import { constant, operation, sumToShape, type Tensor } from './tensor.js';

export interface ProductOptions {
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
  /** Multiplies the product. */
  readonly scale?: number;
  /** Added to the product in the same pass, after multiplying by `plusScale`. */
  readonly plus?: Tensor;
  readonly plusScale?: number;
}

/** The matrix product over the last two axes; leading axes broadcast. */
export function matmul(a: Tensor, b: Tensor, options: ProductOptions = {}): Tensor {
  if (a.shape.length === 2 && b.shape.length === 2) return matrixProduct(a, b, options);
  if (b.shape.length === 2 && !options.transposeA && (options.plus?.shape.length ?? 1) === 1) {
    const product = matrixProduct(a.reshape(ANY, a.width), b, options);
    return product.reshape(...a.shape.slice(0, -1), product.width);
  }
  const { transposeA, transposeB, scale = 1, plus, plusScale = 1 } = options;
  const product = batchedProduct(transposeA ? a.transpose() : a, transposeB ? b.transpose() : b);
  const scaled = scale === 1 ? product : product.mul(scale);
  return plus ? scaled.add(plus.mul(plusScale)) : scaled;
}

function matrixProduct(a: Tensor, b: Tensor, options: ProductOptions): Tensor {
  const { transposeA = false, transposeB = false, scale = 1, plus, plusScale = 1 } = options;
  const [rows, inner] = transposeA ? a.shape.toReversed() : a.shape;
  const [innerOfB, columns] = transposeB ? b.shape.toReversed() : b.shape;
  if (inner !== innerOfB) throw new Error(`Shapes [${a.shape}] and [${b.shape}] do not multiply`);
  const backward = (g: Tensor) => [
    transposeA
      ? matrixProduct(b, g, { transposeA: transposeB, transposeB: true, scale })
      : matrixProduct(g, b, { transposeB: !transposeB, scale }),
    transposeB
      ? matrixProduct(g, a, { transposeA: true, transposeB: transposeA, scale })
      : matrixProduct(a, g, { transposeA: !transposeA, scale }),
    plus && gradientOfPlus(g, plus, plusScale),
  ];
  return operation('Gemm', plus ? [a, b, plus] : [a, b], [rows, columns], backward, {
    transA: Number(transposeA),
    transB: Number(transposeB),
    alpha: { float: scale },
    beta: { float: plusScale },
  });
}

function gradientOfPlus(g: Tensor, plus: Tensor, scale: number): Tensor {
  const [rows, columns] = g.shape;
  if (rows === ANY || !sameShape(plus.shape, [columns])) return sumToShape(scale === 1 ? g : g.mul(scale), plus.shape);
  // The runtime multiplies by a row of ones three times as fast as it sums down columns.
  return matrixProduct(constant(new Float32Array(rows).fill(1), [1, rows]), g, { scale }).reshape(columns);
}

function batchedProduct(a: Tensor, b: Tensor): Tensor {
  const shape = [...broadcast(a.shape.slice(0, -2), b.shape.slice(0, -2)), a.shape[a.shape.length - 2], b.width];
  return operation('MatMul', [a, b], shape, (g) => [
    sumToShape(batchedProduct(g, b.transpose()), a.shape),
    sumToShape(batchedProduct(a.transpose(), g), b.shape),
  ]);
}
