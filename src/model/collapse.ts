import { Bins, UNKNOWN } from '../encode/bins.js';
import { Domain } from '../encode/domain.js';
import { locate } from '../encode/positions.js';
import { DEFAULT_MODEL } from '../generators/registry.js';
import { argmax, countCodes } from '../math/arrays.js';
import { Random } from '../math/random.js';
import { featureMap } from '../rules/feature-map.js';
import { sliceTable } from '../table/slice.js';
import type { Table } from '../table/table.js';
import type { ModelContents } from './contents.js';

const CHECKED_ROWS = 500;
const QUARTERS = 4;
/** A column has collapsed where one label, or one quarter of its numbers, has this share of the drawn rows. */
const COLLAPSED_SHARE = 0.95;
/** The same share in the real table is no fault. */
const MOST_REAL_SHARE = 0.8;
const MOST_CHANCE = 1e-4;
const NAMED_COLUMNS = 4;

/** Says which columns of a plain sample are all but constant, though the real ones are not. */
export async function collapseNote(contents: ModelContents, sample: Table): Promise<string | undefined> {
  const features = (await featureMap(contents.schema)).encode(sliceTable(sample, 0, CHECKED_ROWS));
  const collapsed = contents.domains.filter((data, index) => {
    const domain = new Domain(data);
    const bins = Bins.cut(domain, QUARTERS, domain.pieces);
    const tokens = bins.tokensAt(locate(domain, features[index], new Random())).filter((token) => token !== UNKNOWN);
    const counts = countCodes(tokens, bins.count);
    const top = argmax(counts);
    const realShare = bins.frequencies()[top];
    const isConstant = counts[top] >= COLLAPSED_SHARE * tokens.length;
    return isConstant && realShare <= MOST_REAL_SHARE && realShare ** counts[top] < MOST_CHANCE;
  });
  if (collapsed.length === 0) return undefined;
  const { name } = contents.generator;
  const names = collapsed.slice(0, NAMED_COLUMNS).map((data) => `"${data.name}"`);
  const more = collapsed.length > names.length ? ` and ${collapsed.length - names.length} more` : '';
  const remedy =
    name === DEFAULT_MODEL ? "Fit again with `effort: 'best'`." : `Fit again with \`model: '${DEFAULT_MODEL}'\`.`;
  return `The ${name} model has collapsed: nearly every row is alike in ${names.join(', ')}${more}, unlike the real rows. ${remedy}`;
}
