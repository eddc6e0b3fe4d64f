import { z } from 'zod';
import { indices, mean } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { splitNumeral } from '../kinds/number-text.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import { compoundFields, type DrawnParts, FITTING_SHARE, type Form, personalLabels } from './form.js';
import { cellOf, quoteField, quoteOf, splitBracketed, writtenAs } from './nested-text.js';

const MOST_PARTS = 64;

export const listShape = z.strictObject({
  form: z.literal('list'),
  ...compoundFields,
  brackets: z.enum(['[]', '{}', '()']).optional(),
  separator: z.string().min(1).default(','),
  quote: quoteField,
  text: z.boolean().optional().describe('Items are in quotes, even where they look like numbers.'),
  tags: z.array(z.string()).optional().describe('Each of these is a part that says whether the list has it.'),
  fewest: z.int().min(0).default(0).describe('A list of tags has at least this many.'),
  most: z.int().min(1).max(MOST_PARTS).describe('The most items. Without tags, each place is a part.'),
  order: z.enum(['sorted', 'shuffled']).optional().describe('By default, that of the tags or places.'),
  distinct: z.boolean().optional().describe('No item comes twice.'),
  labels: z.boolean().optional().describe('The items at every place are categories.'),
});

type Settings = Omit<z.infer<typeof listShape>, keyof typeof compoundFields>;
type Syntax = Pick<Settings, 'brackets' | 'separator'>;
type Listed = DistinctValue & { readonly written: readonly string[]; readonly items: readonly string[] };

/** What stays in the column of a list of tags. Other lists leave their length. */
const LIST = 'list';
/** With a smaller share of its rows in rare cells, a column is learned better as the category that it is. */
const LEAST_RARE_SHARE = 0.005;
/** The shares of all items that must be common ones: for a flag each, and for items to be labels at all. */
const COMMON_SHARE = { tags: 0.95, labels: 0.6 };
/** Without brackets, this share of the rows must have several items. */
const LEAST_SEVERAL_SHARE = 0.05;
/** A short phrase at most. */
const TAG = /^\S+(?: \S+){0,5}$/;
/** Lists keep an order if this share of them does. */
const ORDERED_SHARE = 0.9;
/** How many earlier rows are asked for an item that a list lacks. */
const BORROWED_ROWS = 50;

/** A list has a flag for each tag if its items come from a small set, and else a part for each place. */
export const list: Form<Settings> = {
  probe: /^\s*[[{(]|\S ?[;|,] ?\S/,

  async find(profile) {
    const rare = profile.values.filter((value) => !profile.isCommon([value]));
    const isTyped = profile.column.storage.type === 'json';
    if (!isTyped && rowsOf(rare) < LEAST_RARE_SHARE * rowsOf(profile.values)) return undefined;
    for (const syntax of syntaxesOf(profile)) {
      const lists = profile.values.flatMap((value): Listed[] => {
        const written = splitList(value.text, syntax);
        return written ? [{ ...value, written, items: written.map(cellOf) }] : [];
      });
      if (rowsOf(lists) < FITTING_SHARE * rowsOf(profile.values)) continue;
      const settings = await describe(profile, lists, syntax);
      if (settings) return settings;
    }
    return undefined;
  },

  suffixes: ({ tags, most }) => (tags ?? Array.from(indices(most), (place) => place + 1)).map((one) => `[${one}]`),

  splitter: (settings) => (cell) => {
    const { tags, most } = settings;
    const items = splitList(cell, settings)?.map(cellOf);
    if (!items) return undefined;
    if (tags) return [LIST, ...tags.map((tag) => (items.includes(tag) ? '1' : '0'))];
    return [String(Math.min(items.length, most)), ...Array.from(indices(most), (place) => items[place] ?? '')];
  },

  joiner: (settings) => (own, parts) => {
    const { tags, most, brackets, separator, quote, text = false, distinct, order } = settings;
    if (tags ? own !== LIST : !/^\d+$/.test(own)) return undefined;
    const items = tags ? drawnTags(tags, settings, parts) : drawnItems(Math.min(Number(own), most), distinct, parts);
    const ordered = order === 'sorted' ? items.sort(compareItems) : order ? shuffled(items, parts.bits) : items;
    // PostgreSQL quotes only what needs it.
    const isBare = (item: string) =>
      !brackets || (!quote && !/[,"{}[\]]/.test(item) && (brackets !== '{}' || !/\s/.test(item)));
    const written = ordered.map((item) => (isBare(item) ? item : writtenAs(item, text, quote)));
    return (brackets?.[0] ?? '') + written.join(separator) + (brackets?.[1] ?? '');
  },
};

function syntaxesOf(profile: Profile): Syntax[] {
  const some = profile.values.slice(0, 500).map((value) => ({ ...value, found: splitBracketed(value.text) }));
  const brackets = profile.usual(some, ({ found }) => found?.brackets) as Syntax['brackets'];
  const separator = profile.usual(some, ({ found }) => found?.spacedComma) ? ', ' : ',';
  const bare = [/ ?; ?/, / ?\| ?/, /, ?/].flatMap(
    (mark) => profile.usual(some, ({ text }) => mark.exec(text)?.[0]) ?? [],
  );
  return [...(brackets ? [{ brackets, separator }] : []), ...bare.map((mark) => ({ separator: mark }))];
}

function splitList(cell: string, { brackets, separator }: Syntax): string[] | undefined {
  if (!brackets) return cell.split(separator.trim() || separator).flatMap((item) => item.trim() || []);
  const found = splitBracketed(cell);
  const isList = found?.brackets === brackets && found.items.every(({ key }) => key === undefined);
  return isList ? found.items.map(({ value }) => value) : undefined;
}

async function describe(profile: Profile, lists: readonly Listed[], syntax: Syntax): Promise<Settings | undefined> {
  const all = lists.flatMap(({ rows, holders, written, items }) =>
    items.map((text, place) => ({ text, rows, holders, place, length: items.length, written: written[place] })),
  );
  const common = profile.groups(all, ({ text }) => text);
  const commonShare = rowsOf(common.flatMap(({ items }) => items)) / rowsOf(all);
  const sizes = Array.from(indices(MOST_PARTS + 1));
  const fewest =
    sizes.find((size) => profile.isCommon(lists.filter(({ items }) => items.length <= size))) ?? MOST_PARTS;
  const most = sizes.findLast((size) => profile.isCommon(lists.filter(({ items }) => items.length >= size))) ?? 0;
  const several = lists.filter(({ items }) => items.length > 1);
  if (most === 0) return undefined;
  if (!syntax.brackets) {
    // `Leeds, UK`, `1,200` and sentences have commas too. Tags are short, and any of them can come first.
    const firsts = new Set(lists.map(({ items }) => items[0]));
    const later = all.filter(({ place }) => place > 0);
    const isContact = rowsOf(all.filter(({ text }) => /^\S+@\S+$/.test(text))) >= FITTING_SHARE * rowsOf(all);
    const areTags =
      commonShare >= COMMON_SHARE.labels &&
      rowsOf(all.filter(({ text }) => TAG.test(text))) >= FITTING_SHARE * rowsOf(all) &&
      rowsOf(later.filter(({ text }) => firsts.has(text))) >= rowsOf(later) / 2;
    const isNumber = ({ text }: Listed) => splitNumeral(text, '.') ?? splitNumeral(text, ',');
    const plain = several.filter((one) => !isNumber(one));
    if (!(areTags || isContact) || fewest === most || rowsOf(plain) < LEAST_SEVERAL_SHARE * rowsOf(lists))
      return undefined;
  }

  const quote = profile.usual(all, ({ written }) => quoteOf(written));
  const text = profile.usual(all, ({ written }) => quoteOf(written) !== undefined);
  const isNested = profile.isCommon(all.filter(({ written }) => splitBracketed(written)));
  const isNumeric = !text && all.every((item) => !Number.isNaN(Number(item.text)));
  // Numbers in brackets need no quotes, and any text among them does.
  const quoting = syntax.brackets === '{}' && !text ? undefined : (quote ?? (isNested || isNumeric ? '"' : undefined));
  const base = {
    form: 'list',
    ...syntax,
    ...(quoting && { quote: quoting }),
    ...(text && { text }),
    fewest,
    most,
  } as const;
  const distinct = !profile.isCommon(several.filter(({ items }) => new Set(items).size < items.length));
  const areLabels =
    !isNested &&
    commonShare >= COMMON_SHARE.labels &&
    (
      await personalLabels(
        profile.column.name,
        common.map(({ key }) => key),
      )
    ).length === 0;
  const keepsOrder = (compare: (a: string, b: string) => number) =>
    rowsOf(several.filter(({ items }) => items.every((item, i) => i === 0 || compare(items[i - 1], item) <= 0))) >=
    ORDERED_SHARE * rowsOf(several);
  const isSorted = !isNested && keepsOrder(compareItems);
  if (!areLabels || !distinct || fewest === most || commonShare < COMMON_SHARE.tags || common.length > MOST_PARTS) {
    return {
      ...base,
      ...(isSorted && most > 1 && { order: 'sorted' }),
      ...(distinct &&
        !isNested &&
        !(isNumeric && fewest === most) &&
        commonShare >= COMMON_SHARE.labels && { distinct }),
      ...(areLabels && !isNumeric && { labels: true }),
    };
  }
  const tags = common
    .map(({ key, items }) => ({ key, place: mean(items.map(({ place, length }) => (place + 1) / (length + 1))) }))
    .sort((a, b) => (isSorted ? compareItems(a.key, b.key) : a.place - b.place))
    .map(({ key }) => key);
  const isOrdered = isSorted || keepsOrder((a, b) => tags.indexOf(a) - tags.indexOf(b));
  return { ...base, tags, ...(!isOrdered && { order: 'shuffled' }) };
}

/** An item that may not come twice gives way to that of an earlier row. */
function drawnItems(count: number, distinct: boolean | undefined, parts: DrawnParts): string[] {
  const items: string[] = [];
  const isRepeat = (item: string) => distinct && items.includes(item);
  for (let place = 0; place < count; place++) {
    let row = parts;
    for (let asked = 0; asked < BORROWED_ROWS && isRepeat(row.filled(place)); asked++) row = row.before();
    const item = row.filled(place);
    if (item !== '' && !isRepeat(item)) items.push(item);
  }
  return items;
}

/** The tags that are flagged, with some left out or taken from other rows where no real list has so many or so few. */
function drawnTags(tags: readonly string[], { fewest, most }: Settings, parts: DrawnParts): string[] {
  const flagged = (row: DrawnParts) => tags.filter((_, part) => row.at(part) === '1');
  const own = flagged(parts);
  if (own.length >= fewest && own.length <= most) return own;
  const isFree = (tag: string) => !parts.isFixed(tags.indexOf(tag));
  const chosen = new Set(own.filter((tag) => !isFree(tag)));
  for (const tag of shuffled(own, parts.bits)) if (chosen.size < most) chosen.add(tag);
  for (let [row, asked] = [parts.before(), 0]; chosen.size < fewest && asked <= BORROWED_ROWS; asked++) {
    for (const tag of shuffled(asked < BORROWED_ROWS ? flagged(row) : tags, row.bits)) {
      if (chosen.size < fewest) chosen.add(tag);
    }
    row = row.before();
  }
  return tags.filter((tag) => chosen.has(tag));
}

function shuffled(items: readonly string[], bits: number): string[] {
  const keyed = items.map((item, index) => ({ item, key: mix32(bits + index) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

function compareItems(a: string, b: string): number {
  return Number(a) - Number(b) || (a < b ? -1 : Number(a > b));
}
