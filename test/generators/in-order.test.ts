import { expect, test } from 'vitest';
import { codesOf, cutColumns } from '../../src/generators/binned/columns.js';
import { Network } from '../../src/generators/binned/network.js';
import { evidenceWriter, GATES } from '../../src/generators/binned/recall.js';
import { Random } from '../../src/math/random.js';
import { compute } from '../../src/nn/program.js';
import { constant } from '../../src/nn/tensor.js';
import { Weights } from '../../src/nn/weights.js';
import { encodedRows } from '../support/generators.js';

const random = new Random(1);
const real = Array.from({ length: 200 }, () => ({
  ward: 'abc'[random.integer(3)],
  dose: Number((10 * random.uniform()).toFixed(1)),
  y: random.integer(40),
  ill: random.uniform() < 0.5 ? 'yes' : 'no',
  z: random.integer(25),
}));

test('one pass over whole rows gives each column what masking the later ones gives', async () => {
  const data = await encodedRows(real, ['ward', 'dose']);
  const { columns, context } = cutColumns(data, 8, 8);
  const order = Uint32Array.of(2, 0, 1);
  const sizes = { width: 16, innerWidth: 16, blocks: 1, recalls: true };
  const weights = new Weights(new Random(2));
  const whole = new Network(weights, columns, { ...sizes, inOrder: true }, context, order);
  const { layout, softmaxes } = whole;
  const codes = codesOf(layout.columns, data).slice(0, 4 * layout.columns.length);
  codes[2] = -1;
  const evidence = Array.from({ length: GATES }, () =>
    constant(random.normals(4 * softmaxes.width), [4, softmaxes.width]),
  );
  const logitsOf = async (network, hidden) => {
    const inputs = new Float32Array(4 * layout.width);
    for (const [cell, code] of codes.entries()) {
      const [row, column] = [Math.floor(cell / layout.columns.length), cell % layout.columns.length];
      if (code < 0 || hidden.includes(column)) layout.mask(inputs, row, column);
      else layout.reveal(inputs, row, column, code);
    }
    const { logits } = network.predict(constant(inputs, [4, layout.width]), evidence);
    return (await compute({ logits }, { threads: 1 })).logits;
  };
  await logitsOf(whole, []);
  // The heads start at zero, which would hide everything before them.
  for (const parameter of whole.parameters) parameter.value = random.normals(parameter.value.length, 0.3);
  const masked = new Network(new Weights(weights.save()), columns, sizes, context, order);

  const all = await logitsOf(whole, []);
  for (const [turn, column] of order.entries()) {
    const one = await logitsOf(masked, [...order.subarray(turn)]);
    for (let row = 0; row < 4; row++) {
      for (let token = softmaxes.offsets[column]; token < softmaxes.offsets[column + 1]; token++)
        expect(all[row * softmaxes.width + token]).toBeCloseTo(one[row * softmaxes.width + token], 3);
    }
  }
});

test('the evidence of a history is its last tokens and their shares', () => {
  const column = { size: 3, frequencies: [0.5, 0.25, 0.25] };
  // One history with the tokens 1, 0, 1 before its last row, and a second that starts anew.
  const write = evidenceWriter([column], Int32Array.of(8, 0, 8, 16, 16), Int32Array.of(-1, 0, 1, 2, -1));
  const into = Array.from({ length: GATES }, () => new Float32Array(6));
  write(Uint32Array.of(3, 4), into);
  expect(into.slice(0, 3).map((gate) => [...gate])).toEqual([
    [0, 1, 0, 0, 0, 0],
    [1, 0, 0, 0, 0, 0],
    [1, 1, 0, 0, 0, 0],
  ]);
  expect(into[3][1]).toBeCloseTo(Math.log(1 + 2 / 3 / 0.25) / 2, 5);
  expect(into[4][0]).toBeCloseTo(Math.log(1 + 0.7 / 2.19 / 0.5) / 2, 5);
});
