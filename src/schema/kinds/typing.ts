import { inferMeaning } from '../../table/cell-types.js';
import type { Storage } from '../../table/storage.js';
import type { Cell } from '../../table/table.js';
import type { Codec } from '../codec.js';
import type { Feature } from '../feature.js';
import type { Spelled } from './labels.js';
import type { NumberFormat } from './number-text.js';

type TypedColumn = Spelled & Pick<NumberFormat, 'decimalMark' | 'groupMark'>;

/** Numbers that show every sign, mark and notation that a column writes. */
const PROBES = Float64Array.of(0.25, 1e-9, -1234.5, 1234.5, 1e6);
/** Enough stand-ins to show whether some start with a zero. */
const PROBED_STAND_INS = 200;

/**
 * Makes a codec say what type its cells have. Typed formats fix a column's type before they have seen all blocks, so
 * it is worked out from what the codec can write and from the feature's labels, never from the rows at hand.
 */
export function withTypes(codec: Codec, column: TypedColumn, ordered: boolean): Codec {
  let probes: readonly Cell[] | undefined;
  let known: { labels?: readonly string[]; storage: Storage } | undefined;
  return {
    ...codec,
    format(feature, block) {
      const labels = codec.replaced ? undefined : feature?.kind === 'number' ? feature.words?.labels : feature?.labels;
      probes ??= probe(codec, column.name, ordered);
      if (!known || known.labels !== labels)
        known = { labels, storage: storageOf(column, ordered, probes, labels ?? []) };
      return { ...codec.format(feature, block), storage: known.storage };
    },
  };
}

function probe(codec: Codec, name: string, ordered: boolean): readonly Cell[] {
  if (codec.replaced) return codec.format(undefined, { seed: 0, firstRow: 0, rows: PROBED_STAND_INS }).entries;
  const feature: Feature = { kind: 'number', name, values: PROBES, precision: {} };
  return ordered ? codec.format(feature, { seed: 0, firstRow: 0, rows: PROBES.length }).entries.slice(1) : [];
}

function storageOf(column: TypedColumn, ordered: boolean, probes: readonly Cell[], labels: readonly string[]): Storage {
  const { meaning: _, ...storage } = column.storage;
  const missing = [column.missing, ...(column.otherMissing ?? [])].flatMap((cell) => cell || []);
  if (storage.type === 'text') {
    const decimalComma = column.decimalMark === ',';
    if (column.groupMark) return storage;
    const cells = [...probes.map((cell) => (decimalComma ? (cell?.replace(',', '.') ?? null) : cell)), ...labels];
    const meaning = inferMeaning(cells, missing);
    return meaning ? { ...storage, meaning: { ...meaning, ...(decimalComma && { decimalComma }) } } : storage;
  }
  const made = ordered ? labels.filter((word) => !word.endsWith('Infinity')) : [...probes, ...labels];
  if (storage.type === 'string' || made.length === 0) return storage;
  // No other type holds the upper half of unsigned 64 bits.
  if (storage.unsigned && (storage.bits ?? 64) === 64 && made.every((cell) => isUnsigned(cell, missing)))
    return storage;
  const type = inferMeaning(made, missing)?.type;
  const isNumeric =
    (type === 'integer' || type === 'float') && (storage.type === 'float' || storage.type === 'decimal');
  if (type !== storage.type && !isNumeric) return { type: 'string' };
  if (type !== 'integer') return storage;
  // Made-up numbers may outgrow a narrow type.
  const limit = storage.precision
    ? 10 ** (storage.precision - (storage.scale ?? 0))
    : 2 ** ((storage.bits ?? 64) - (storage.unsigned ? 0 : 1));
  return probes.length === 0 && labels.every((label) => Math.abs(Number(label)) < limit) ? storage : { type };
}

function isUnsigned(cell: Cell, missing: readonly string[]): boolean {
  return !cell || missing.includes(cell) || (/^(?:0|[1-9]\d*)$/.test(cell) && BigInt(cell) < 2n ** 64n);
}
