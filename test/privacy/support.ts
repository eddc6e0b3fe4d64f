import { Random } from '../../src/math/random.js';
import { Accountant } from '../../src/privacy/accountant.js';

/** An accountant whose noise is seeded, so that tests repeat. */
export class SeededAccountant extends Accountant {
  override readonly random = new Random('noise');
}

export class Noiseless extends SeededAccountant {
  protected override noise(): number {
    return 0;
  }
}

/** Made-up patients. Smokers are nearly all ill, and 92% of charges are zero. */
export function patients(count: number): Record<string, string>[] {
  const random = new Random('patients');
  const two = (value: number) => String(value).padStart(2, '0');
  return Array.from({ length: count }, (_, row) => {
    const smokes = random.uniform() < 0.3;
    return {
      code: `P-${100_000 + 7 * row}`,
      age: String(20 + random.integer(60)),
      smoker: smokes ? 'yes' : 'no',
      state: random.uniform() < (smokes ? 0.95 : 0.05) ? 'ill' : 'well',
      charge: random.uniform() < 0.92 ? '$0.00' : `$${(100 + 400 * random.uniform()).toFixed(2)}`,
      weight: random.uniform() < 0.2 ? 'NA' : (70 + 9 * random.normal()).toFixed(3),
      seen: `${two(1 + random.integer(28))}/${two(1 + random.integer(12))}/${2021 + random.integer(2)}`,
      contact: `p${random.integer(1e6)}@clinic.test`,
    };
  });
}

export function shareOf<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return items.filter(test).length / items.length;
}
