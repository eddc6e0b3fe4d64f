import { z } from 'zod';
import { Bins, edgesShape } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import { savedWeightsShape, Weights } from '../../nn/weights.js';
import { TokenColumn } from './columns.js';
import { architectureShape, Network } from './network.js';

export const stateShape = z.object({
  architecture: architectureShape,
  edges: z.array(edgesShape),
  weights: savedWeightsShape,
  sweeps: z.int().min(0).max(20),
});

export type State = z.infer<typeof stateShape>;

export function stateOf({ architecture, columns, weights }: Network, sweeps: number): State {
  return { architecture, edges: columns.map(({ bins }) => bins.edges), weights: weights.save(), sweeps };
}

export function networkOf({ architecture, edges, weights }: State, domains: readonly Domain[]): Network {
  if (edges.length !== domains.length) throw new RangeError('its bins do not match its features');
  const columns = domains.map((domain, index) => new TokenColumn(new Bins(domain, edges[index])));
  return new Network(new Weights(weights), columns, architecture);
}
