import { expect } from 'vitest';
import { Random } from '../../src/math/random.js';
import { gradients } from '../../src/nn/gradients.js';
import { compile } from '../../src/nn/program.js';
import { sizeOf } from '../../src/nn/shape.js';
import { constant } from '../../src/nn/tensor.js';

/** Compares the gradient of a random projection of `result` with central differences in every variable. */
export async function expectGradients(result, variables, { step = 5e-3, tolerance = 1e-2, device = 'cpu' } = {}) {
  const loss = result.mul(constant(new Random('projection').normals(sizeOf(result.shape)), result.shape)).sum();
  const outputs = { loss, ...gradients(loss, variables) };
  const program = await compile({ inputs: {}, outputs }, { threads: 1, device });
  const exact = await program.run({});
  for (const [index, variable] of variables.entries()) {
    const start = variable.value;
    for (let i = 0; i < start.length; i++) {
      const lossAt = async (shift) => {
        variable.value = start.with(i, start[i] + shift);
        return (await program.run({})).loss[0];
      };
      const slope = ((await lossAt(step)) - (await lossAt(-step))) / (2 * step);
      expect(Math.abs(exact[index][i] - slope)).toBeLessThan(tolerance * Math.max(1, Math.abs(slope)));
    }
    variable.value = start;
  }
  await program.release();
}
