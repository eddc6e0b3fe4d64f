import { expect, test } from 'vitest';
import { Domain } from '../../src/encode/domain.js';
import { cutColumn } from '../../src/generators/binned/columns.js';
import { Network } from '../../src/generators/binned/network.js';
import { embeddingOf, RowBlock } from '../../src/generators/binned/row-block.js';
import { MASKED } from '../../src/generators/shared/masking.js';
import { indices } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { Weights } from '../../src/nn/weights.js';

test('the kept sums are the first layer of the cells, however rows were grouped, changed and cleared', () => {
  const [rows, width, random] = [40, 9, new Random(1)];
  const [lows, highs, weights] = [Float64Array.of(0, 1, 2), Float64Array.of(1, 2, 3), Float64Array.of(50, 50, 50)];
  const domain = new Domain({
    name: 'x',
    kind: 'number',
    precision: {},
    lows,
    highs,
    labels: [],
    weights,
    withheld: 0,
  });
  const columns = Array.from(indices(6), () => cutColumn(domain, 3, 3));
  const network = new Network(new Weights(random), columns, { width, innerWidth: 4, blocks: 1 });
  const { layout } = network;
  const embedding = embeddingOf(network);
  const block = new RowBlock(embedding, rows);
  const firstLayer = (row: number) => {
    const inputs = new Float32Array(layout.width);
    for (const column of columns.keys()) {
      if (block.get(row, column) === MASKED) layout.mask(inputs, 0, column);
      else layout.reveal(inputs, 0, column, block.get(row, column));
    }
    return Array.from(network.embeddingBias.value, (bias, unit) =>
      inputs.reduce((total, input, place) => total + input * network.embedding.value[place * width + unit], bias),
    );
  };

  for (let turn = 0; turn < 30; turn++) {
    if (turn === 15) block.clear();
    for (let change = turn % 5; change > 0; change--) {
      const column = random.integer(columns.length);
      for (const row of random.choose(rows, 25)) block.set(row, column, [MASKED, 0, 13][random.integer(3)]);
    }
    const asked = turn % 2 ? random.choose(rows, 20) : indices(rows);
    const { representatives, groupOf } = block.group(asked);
    const sums = block.embed(representatives, new BigInt64Array(rows * 5));
    const errors = [...asked].flatMap((row, i) =>
      firstLayer(row).map((sum, unit) => Math.abs(sum - sums[groupOf[i] * 10 + unit] * embedding.unit)),
    );
    expect(Math.max(...errors)).toBeLessThan(1e-5);
  }
});
