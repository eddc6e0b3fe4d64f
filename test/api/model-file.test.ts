import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError, inspectModel, loadModel } from '../../src/index.js';
import { packContainer, unpackContainer } from '../../src/io/model-container.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { PATIENTS, SAVED_MODEL } from '../support/cli.js';
import { scratchFolder } from '../support/generators.js';
import { csvOf } from './support.js';

const saved = readFileSync(SAVED_MODEL);
const path = join(scratchFolder(), 'model.loom');

async function use(bytes: Buffer) {
  writeFileSync(path, bytes);
  const model = await loadModel(path);
  inspectModel(model);
  return csvOf(await model.sample({ rows: 20, seed: 1, threads: 1 }));
}

/** The saved model with a change to its contents, and a checksum to match. */
function altered(change: (contents) => void) {
  const contents = unpackContainer(saved, 'saved');
  change(contents);
  return packContainer(contents);
}

// Synthloom 0.1.0 saved the file, so it must never be made again.
test('the saved model still gives rows like those that it was fitted on', async () => {
  const table = await (await loadModel(SAVED_MODEL)).sample({ rows: 2000, seed: 1, threads: 1 });
  const [header, ...lines] = (await csvOf(table)).trimEnd().split('\n');
  expect(header).toBe(readFileSync(PATIENTS, 'utf8').split('\n')[0]);
  const form = /^P-\d{6},\d\d,[FM],\w+,(yes|no),(\d\d\.\d)?,\d+,\w+,(202\d-\d\d-\d\d,){2}\d+\.\d\d,(yes|no)$/;
  expect(lines.filter((line) => !form.test(line))).toEqual([]);

  const rows = table.toRows();
  const nights = (row) => (Date.parse(row.discharged) - Date.parse(row.admitted)) / 86_400_000;
  expect(Math.min(...rows.map(nights))).toBe(1);
  // examples/make-patients.ts charges 900, and 620 a night.
  const costOf = (stay: number) => mean(rows.filter((row) => nights(row) === stay).map(({ cost }) => cost));
  for (const stay of [1, 4]) expect(Math.abs(costOf(stay) / (900 + 620 * stay) - 1)).toBeLessThan(0.2);
});

test('the layout is as documented', () => {
  expect(saved.toString('latin1', 0, 8)).toBe('\x89LOOM\r\n\n');
  expect(saved.readUInt32LE(8)).toBe(1);
  const headerEnd = 16 + saved.readUInt32LE(12);
  const { rows, domains } = JSON.parse(saved.toString('utf8', 16, headerEnd));
  expect(rows).toBe(1500);
  const { lows } = domains.find(({ name }) => name === 'age');
  expect(lows.$tensor).toBe('float64');
  expect(saved.readDoubleLE(headerEnd + lows.offset)).toBe(18);
  expect(saved.subarray(-32)).toEqual(createHash('sha256').update(saved.subarray(0, -32)).digest());
});

test.each([
  ['empty', Buffer.alloc(0), /not a Synthloom model/],
  ['a table', readFileSync(PATIENTS), /not a Synthloom model/],
  ['cut inside its signature', saved.subarray(0, 5), /cut short/],
  ['cut in half', saved.subarray(0, saved.length / 2), /cut short/],
  ['of a later format', Buffer.from(saved).fill(2, 8, 9), /newer release/],
  ['of a later generator', altered(({ generator }) => Object.assign(generator, { version: 99 })), /newer release/],
  ['of an unknown generator', altered(({ generator }) => Object.assign(generator, { name: 'next' })), /newer release/],
  ['of a later schema', altered(({ schema }) => schema.version++), /newer release/],
  ['without a domain', altered(({ domains }) => domains.pop()), /damaged/],
  ['without a column', altered(({ schema }) => schema.columns.pop()), /damaged/],
  ['with its domains out of order', altered(({ domains }) => domains.reverse()), /damaged/],
  ['with its numbers out of order', altered(({ domains }) => domains[0].lows.reverse()), /damaged/],
  ['without its weights', altered(({ generator }) => delete generator.state), /damaged/],
  ['with NaN weights', altered(({ generator }) => Object.values(generator.state.weights)[0].fill(NaN)), /damaged/],
  ['no object', packContainer(null), /damaged/],
])('a file that is %s gets a clear message', async (_, bytes, message) => {
  await expect(use(bytes)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
});

test('any field may be wrong under a valid checksum: the model works or is refused', async () => {
  const fields = (value, above = []) =>
    value && typeof value === 'object' && !ArrayBuffer.isView(value)
      ? Object.keys(value).flatMap((key) => [[...above, key], ...fields(value[key], [...above, key])])
      : [];
  const wrongs = [undefined, null, -1, 0, 1e9, 0.5, '', 'age', [], {}, true, new Float64Array(1), new Int32Array(2)];
  const cases = fields(unpackContainer(saved, 'saved')).flatMap((keys) => wrongs.map((wrong) => ({ keys, wrong })));
  const crashes = [];
  for (const { keys, wrong } of new Random(1).shuffle(cases).slice(0, 120)) {
    const bytes = altered((contents) => {
      keys.slice(0, -1).reduce((parent, key) => parent[key], contents)[keys.at(-1)] = wrong;
    });
    await use(bytes).catch((error) => error instanceof InputError || crashes.push(`${keys} = ${wrong}: ${error}`));
  }
  expect(crashes).toEqual([]);
});

describe('the container', () => {
  const tensor = fc.oneof(fc.float32Array(), fc.float64Array(), fc.int32Array(), fc.uint8Array(), fc.int16Array());
  const text = fc.string({ unit: 'binary' });
  const leaf = fc.oneof(tensor, text, fc.integer(), fc.boolean(), fc.constant(null));
  const contents = fc.array(fc.dictionary(text, fc.oneof(leaf, fc.array(leaf)), { noNullPrototype: true }));
  const seeded = { seed: 1, numRuns: 100 };

  test('gives back what was packed', () => {
    const property = fc.property(contents, (value) => {
      expect(unpackContainer(packContainer(value), 'file')).toEqual(value);
    });
    fc.assert(property, seeded);
  });

  test('notices any changed byte and any cut', () => {
    const property = fc.property(contents, fc.nat(), fc.integer({ min: 1, max: 255 }), (value, place, flip) => {
      const bytes = packContainer(value);
      expect(() => unpackContainer(bytes.subarray(0, place % bytes.length), 'file')).toThrow(InputError);
      bytes[place % bytes.length] ^= flip;
      expect(() => unpackContainer(bytes, 'file')).toThrow(InputError);
    });
    fc.assert(property, seeded);
  });

  test.each([
    [{ $tensor: 'float32', offset: 0, bytes: 1e12 }],
    [{ $tensor: 'float32', offset: -8, bytes: 8 }],
    [{ $tensor: 'float32', offset: 0, bytes: 3 }],
    [{ $tensor: 'float32', offset: 4, bytes: -4 }],
    [{ $tensor: 'constructor', offset: 0, bytes: 4 }],
  ])('refuses the reference %j', (reference) => {
    const body = Buffer.concat([packContainer(reference).subarray(0, -32), Buffer.alloc(8)]);
    const bytes = Buffer.concat([body, createHash('sha256').update(body).digest()]);
    expect(() => unpackContainer(bytes, 'file')).toThrow(/damaged/);
  });
});
