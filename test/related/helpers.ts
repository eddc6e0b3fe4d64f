export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const dayOf = (days) => new Date(Date.UTC(2022, 0, 3) + days * 86_400_000).toISOString().slice(0, 10);
export const by = (rows, key) => new Map(rows.map((row) => [String(row[key]), row]));
