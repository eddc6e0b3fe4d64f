import { gradients, nodesBehind } from './gradients.js';
import { matmul } from './products.js';
import { sameShape } from './shape.js';
import { type Node, scalar, Tensor } from './tensor.js';
import type { Variable } from './weights.js';

/** Where a parameter enters: as the matrix of a product, or in the bias that is added to one. */
interface Entry {
  readonly product: Node;
  /** What a bias is multiplied by on its way in. A matrix has none. */
  readonly slope?: Tensor;
}

/**
 * For each parameter, the sum over people of its gradient, after each person's whole gradient is scaled to a norm of at
 * most `bound`. `losses` is [rows, 1]; each person has `rowsEach` consecutive rows, and rows must not affect each other.
 * A row's gradient for a matrix is the outer product of the layer's input and the gradient at its output, so norms
 * follow from the inner products of those, and no person's gradient is ever formed.
 */
export function clippedGradients(
  losses: Tensor,
  parameters: readonly Variable[],
  bound: number,
  rowsEach: number,
): Tensor[] {
  const users = usersOf(losses);
  const entries = parameters.map((parameter) => entryOf(parameter, users));
  const products = [...new Set(entries.map(({ product }) => product))];
  const outputs = products.map((product) => new Tensor(product, [losses.shape[0], product.inputs[1].width]));
  const deltas = gradients(losses, outputs);
  const layers = entries.map((entry) => ({ ...entry, place: products.indexOf(entry.product) }));

  const people = losses.shape[0] / rowsEach;
  const byPerson = (x: Tensor) => x.reshape(people, rowsEach, x.width);
  const innerProducts = (x: Tensor) => matmul(byPerson(x), byPerson(x), { transposeB: true }); // [people, each, each]
  const norm = layers
    .map(({ product, slope, place }) =>
      slope
        ? byPerson(deltas[place]).sum(1).mul(slope).square().sum(2)
        : innerProducts(deltas[place])
            .mul(innerProducts(product.inputs[0]))
            .sum(1, 2)
            .mul(factor(product, 'alpha') ** 2),
    )
    .reduce((total, part) => total.add(part))
    .maximum(bound ** 2)
    .sqrt();
  const clipped = deltas.map((delta) =>
    byPerson(delta)
      .mul(scalar(bound).div(norm))
      .reshape(...delta.shape),
  );
  return layers.map(({ product, slope, place }) =>
    slope
      ? clipped[place].sum(0).reshape(slope.width).mul(slope)
      : matmul(product.inputs[0], clipped[place], { transposeA: true, scale: factor(product, 'alpha') }),
  );
}

/** Any other use of a parameter would make the norms wrong and void the guarantee, so it is refused. */
function entryOf(parameter: Variable, users: ReadonlyMap<Node, Node[]>): Entry {
  let tensor: Tensor = parameter;
  for (;;) {
    const [user, ...others] = users.get(tensor.node) ?? [];
    if (!user || others.length > 0) break;
    const place = user.inputs.findIndex(({ node }) => node === tensor.node);
    if (user.operator === 'Gemm') {
      if (user.attributes?.transA || user.attributes?.transB) break;
      if (place === 1 && tensor === parameter) return { product: user };
      if (place !== 2 || !sameShape(parameter.shape, [user.inputs[1].width])) break;
      return { product: user, slope: gradients(tensor, [parameter])[0].mul(factor(user, 'beta')) };
    }
    const other = user.inputs[1 - place];
    if (!['Add', 'Mul'].includes(user.operator) || other.node.operator !== 'constant' || other.shape.length > 1) break;
    tensor = new Tensor(user, parameter.shape);
  }
  throw new Error(`"${parameter.name}" must be the matrix or the bias of exactly one product to be clipped by row`);
}

function usersOf(result: Tensor): Map<Node, Node[]> {
  const users = new Map<Node, Node[]>();
  for (const user of nodesBehind([result])) {
    for (const { node } of user.inputs) users.set(node, [...(users.get(node) ?? []), user]);
  }
  return users;
}

function factor(product: Node, name: 'alpha' | 'beta'): number {
  const attribute = product.attributes?.[name];
  return typeof attribute === 'object' && 'float' in attribute ? attribute.float : 1;
}
