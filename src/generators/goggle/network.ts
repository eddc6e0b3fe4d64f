import { z } from 'zod';
import { sum } from '../../math/arrays.js';
import { affine, perceptron } from '../../nn/layers.js';
import { ANY } from '../../nn/shape.js';
import { concat, type Tensor } from '../../nn/tensor.js';
import { filled, uniform, type Weights } from '../../nn/weights.js';
import { type Design, designShape } from '../diffusion/published.js';
import { type Columns, columnHeads } from '../diffusion/tokens.js';
import { gather, normalised } from './graph.js';

export const networkShape = z.object({
  design: designShape,
  nodes: z.int().min(1),
  /** Of a node at the start, and after each hidden convolution. */
  widths: z.array(z.int().min(1)).min(1),
});
export type Network = z.infer<typeof networkShape>;

const ADAPTED_ENCODER = [128, 128];
/** Passes over a node's values take about as long as this many multiplications for each, in every layer. */
const VALUE_COST = 150;

/** As published, each entry of a one-hot code is a node. Cost grows with the nodes squared, so ours are whole columns. */
export function networkOf(design: Design, { numberCount, categorySizes }: Columns, width: number): Network {
  if (design === 'adapted') return { design, nodes: numberCount + categorySizes.length, widths: [width, width, width] };
  const widths = [1, 2, 4, 8].map((divisor) => Math.ceil(width / divisor));
  return { design, nodes: numberCount + sum(categorySizes), widths };
}

/** The mean and then the log-variance of each node's one latent number. */
export function encode(weights: Weights, network: Network, x: Tensor): Tensor {
  const hidden = network.design === 'published' ? network.widths.slice(0, -1) : ADAPTED_ENCODER;
  return perceptron(weights.scope('hidden'), x, [...hidden, 2 * network.nodes], (h) => h.relu());
}

/** Latent numbers [rows, nodes] to whole rows. One node's number reaches another node only along the graph's edges. */
export function decode(weights: Weights, network: Network, columns: Columns, graph: Tensor, z: Tensor): Tensor {
  const { design, nodes, widths } = network;
  const perNode = (name: string, width: number) => weights.parameter(name, [nodes, 1, width], uniform(0.5));
  const start = z
    .transpose()
    .reshape(nodes, ANY, 1)
    .mul(perNode('direction', widths[0]))
    .add(perNode('origin', widths[0]));
  // Counted edges would rescale a node's whole input each time that one is cut.
  const mixing = normalised(graph, design === 'published' ? graph.greater(0) : graph);
  const convolve = (h: Tensor, layer: number, width: number) => {
    const scope = weights.scope(`hidden.${layer}`);
    const received = gather(mixing, affine(scope, h, width, { bias: false }));
    if (design === 'published') return received.add(scope.parameter('bias', [width], filled(0)));
    // With a path of its own (Hamilton et al. 2017), a narrow node does not lose its number among the others'.
    return received
      .add(affine(weights.scope(`own.hidden.${layer}`), h, width, { bias: false }))
      .add(perNode(`bias.${layer}`, width));
  };
  const h = widths.slice(1).reduce((h, width, layer) => convolve(h, layer, width).tanh(), start.tanh());
  if (design === 'published')
    return convolve(h, widths.length - 1, 1)
      .reshape(nodes, ANY)
      .transpose();

  const layout = {
    numberCount: columns.numberCount,
    categorySizes: columns.categorySizes,
    tokenWidth: h.width,
    masks: false,
  };
  const tokens = h.reshape(ANY, h.width).transpose().reshape(h.width, nodes, ANY);
  const { numbers, logits } = columnHeads(weights.scope('heads'), layout, tokens);
  return concat([numbers, logits].filter((part) => part.width > 0));
}

/** The multiplications that one row costs. */
export function networkCost(inputs: number, { nodes, widths }: Network): number {
  const layers = widths.map((width) => nodes * width * (VALUE_COST + width + nodes));
  return sum(layers) + (inputs + ADAPTED_ENCODER[1]) * ADAPTED_ENCODER[0];
}
