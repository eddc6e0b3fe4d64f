import { countCodes } from '../../math/arrays.js';
import { isMissingSpelling } from '../../table/missing.js';
import { COMMON_PEOPLE } from '../feature.js';
import { detailOf } from '../kinds/personal-detect.js';
import { type Hint, nameSays } from '../name-hints.js';
import type { Profile } from '../profile.js';

/** Without a name that says so, a column is not taken for people if they would have more rows than this each. */
const MOST_ROWS_EACH = 50;

/**
 * The column that says whose row each row is, if some people have several. In order of trust: one named like a
 * person's number, a bare `id`, a column that settles people's own details, and last such a detail itself.
 */
export async function findEntity(profiles: readonly Profile[]): Promise<Profile | undefined> {
  const says = ({ column }: Profile, hint: Hint) => nameSays(column.name, hint);
  const isOfSomeoneElse = (profile: Profile) => says(profile, 'thing') || says(profile, 'other');
  const isCode = (profile: Profile) => profile.roughShare((text) => /^(?!-?\d+\.\d*[1-9]$)\S*\d\S*$/.test(text)) >= 0.8;
  // `child_number` with six values in a large table is a position in the family.
  const isOrdinal = (profile: Profile) => profile.distinct < 30 && !isFine(profile) && !says(profile, 'code');
  const candidates = profiles.filter((profile) => profile.distinct >= COMMON_PEOPLE);

  const named = candidates.filter(
    (profile) =>
      (says(profile, 'subjectId') && !says(profile, 'count') && !isOrdinal(profile)) ||
      (profile.distinct >= 10 && (says(profile, 'subject') || says(profile, 'bareId')) && isCode(profile)) ||
      (says(profile, 'document') && profile.roughShare((text) => /\d.*\d.*\d.*\d.*\d/.test(text)) >= 0.8),
  );
  // Of an account and its customer, the customer is the person, and has fewer values.
  const byName = named
    .filter(repeats)
    .sort((a, b) => Number(says(b, 'subjectId')) - Number(says(a, 'subjectId')) || a.distinct - b.distinct);
  if (byName.length > 0 || named.some((profile) => says(profile, 'subjectId'))) return byName[0];

  const fine = candidates.filter((profile) => profile.distinct >= 10 && isFine(profile) && !isOfSomeoneElse(profile));
  const details = new Map<Profile, string | undefined>();
  for (const profile of fine) details.set(profile, await detailOf(profile));
  const traits = profiles.filter((profile) => details.get(profile) ?? (says(profile, 'sex') || says(profile, 'birth')));
  const isLongCode = (profile: Profile) =>
    isCode(profile) &&
    (says(profile, 'id') || profile.roughShare((text) => /^(?=.*\p{L})[\p{L}\d_-]{4,}$/u.test(text)) >= 0.8);
  const isWords = (profile: Profile) =>
    profile.distinct >= 30 && profile.roughShare((text) => /^\p{L}\D*$/u.test(text)) >= 0.8;
  const settling = fine.find(
    (profile) =>
      !traits.includes(profile) &&
      (isLongCode(profile) || isWords(profile)) &&
      traits.some((trait) => settles(profile, trait)),
  );
  const holding = (detail: string) => fine.find((profile) => details.get(profile) === detail && repeats(profile));
  const found = settling ?? holding('email') ?? holding('userName') ?? holding('fullName') ?? holding('phone');
  if (found) return found;
  // A surname or an address stands for a family or more, so it is used only once someone has rows enough to look common.
  const [first, last, address] = ['firstName', 'lastName', 'address'].map(holding);
  return [last, address].find((key) => key && hasCommonPair(key, first ?? address ?? key));
}

function isFine({ codes, distinct }: Profile): boolean {
  return codes.length <= MOST_ROWS_EACH * distinct;
}

function repeats({ entries, codes }: Profile): boolean {
  return countCodes(codes, entries.length).some(
    (count, entry) => count > 1 && !isMissingSpelling(entries.at(entry) ?? null),
  );
}

function hasCommonPair(key: Profile, other: Profile): boolean {
  const counts = new Map<number, number>();
  return key.codes.some((code, row) => {
    const pair = code * other.entries.length + other.codes[row];
    const count = (counts.get(pair) ?? 0) + 1;
    counts.set(pair, count);
    return count >= COMMON_PEOPLE && !isMissingSpelling(key.entries.at(code) ?? null);
  });
}

/** Whether rows with the same key nearly always agree on the trait, far more often than chance would have it. */
function settles(key: Profile, trait: Profile): boolean {
  const seen = new Int32Array(key.entries.length).fill(-1);
  let [repeated, agreeing] = [0, 0];
  key.codes.forEach((code, row) => {
    if (seen[code] < 0) seen[code] = trait.codes[row];
    else if (key.entries.at(code)) {
      repeated++;
      if (seen[code] === trait.codes[row]) agreeing++;
    }
  });
  const counts = countCodes(trait.codes, trait.entries.length);
  const byChance = counts.reduce((total, count) => total + (count / trait.codes.length) ** 2, 0);
  return agreeing >= 0.98 * repeated && byChance < 0.8 && byChance ** repeated < 1e-6;
}
