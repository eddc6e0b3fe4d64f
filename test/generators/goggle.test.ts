import { expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { adjacency, gather, normalised } from '../../src/generators/goggle/graph.js';
import { decode, networkOf } from '../../src/generators/goggle/network.js';
import { generatorNamed } from '../../src/generators/registry.js';
import { Random } from '../../src/math/random.js';
import { compute } from '../../src/nn/program.js';
import { constant, scalar } from '../../src/nn/tensor.js';
import { Weights } from '../../src/nn/weights.js';
import { encodedRows, simulatedRows } from '../support/generators.js';

const task = { seed: 1, threads: 1 };

test('the learned graph joins the columns that were made from each other, and no others', async () => {
  const random = new Random(1);
  const child = (parent) => 0.9 * parent + 0.44 * random.normal();
  const real = Array.from({ length: 1500 }, () => {
    const [a, b, c, d] = random.normals(4);
    const columns = [a, b, c, d, child(b), child(c), child(a)];
    return Object.fromEntries(columns.map((value, column) => [`x${column}`, Math.round(100 * value) / 100]));
  });
  const settings = { width: 8, epochs: 35, batch: 100, sparsity: 3 };
  const { weights } = (await fit(real, { ...task, model: 'goggle', settings })).contents.generator.state;
  const { graph } = await compute({ graph: adjacency(new Weights(weights).scope('decoder'), 7) }, task);
  const edges = [...graph.keys()].filter((edge) => graph[edge] > 0 && edge % 8 !== 0);
  const pairs = edges.map((edge) => [Math.floor(edge / 7), edge % 7].sort().join('-'));
  expect(new Set(pairs)).toEqual(new Set(['0-6', '1-4', '2-5']));
});

test('a convolution cuts weak edges, and weighs the others by their degrees', async () => {
  const logit = (chance) => Math.log(chance / (1 - chance));
  const weights = new Weights({ graph: Float32Array.from([0.5, 0.8, 0.09, 0.5], logit) });
  const graph = adjacency(weights, 2);
  const received = gather(normalised(graph, graph.greater(0)), constant([3, 5], [2, 1, 1]));
  const got = await compute({ received, unpruned: adjacency(weights, 2, scalar(0)) }, task);
  // Node 0 sends along two edges and receives along one; node 1 does the opposite.
  expect([...got.received]).toEqual([3 / Math.SQRT2, (0.8 * 3) / 2 + 5 / Math.SQRT2].map((x) => expect.closeTo(x, 5)));
  expect([...got.unpruned]).toEqual([1, 0.8, 0.09, 1].map((x) => expect.closeTo(x, 5)));
});

test.each(['adapted', 'published'])('the %s decoder passes a latent number only along edges', async (design) => {
  const columns = { numberCount: 3, categorySizes: [] };
  const graph = constant([1, 0, 1, 0, 1, 0, 0, 0, 1], [3, 3]);
  const z = constant([0, 0, 0, 2, 0, 0, 0, 0, 2], [3, 3]);
  const { rows } = await compute(
    { rows: decode(new Weights(new Random(1)), networkOf(design, columns, 8), columns, graph, z) },
    task,
  );
  const moved = (row) => [0, 1, 2].filter((node) => Math.abs(rows[3 * row + node] - rows[node]) > 1e-6);
  expect([moved(1), moved(2)]).toEqual([[0, 2], [2]]);
});

test('a graph that would not fit in memory is refused', async () => {
  const goggle = await generatorNamed('goggle');
  const data = await encodedRows(simulatedRows(30).map(({ group }) => ({ group })));
  const wide = { ...data, domains: Array(2001).fill(data.domains[0]), positions: Array(2001).fill(data.positions[0]) };
  const fitting = goggle.fit(wide, goggle.settings.parse(goggle.presets.paper), {
    random: new Random(1),
    effort: 'quick',
    task,
  });
  await expect(fitting).rejects.toThrow('needs 4002. Use `settings.design: adapted`');
});

test('a batch that would not fit in memory is refused', async () => {
  const settings = { width: 4096, batch: 65_536 };
  await expect(fit(simulatedRows(30), { ...task, model: 'goggle', settings })).rejects.toThrow(
    'would not fit in memory',
  );
});
