const HINTS = {
  /** Describes a person. */
  trait: `salary salaries wage income age height bmi blood ethnicity race religion marital pension gehalt lohn
    einkommen alter salaire revenu salario sueldo edad stipendio reddito зарплата возраст 工资 年龄 収入 年収 年齢 연봉 나이`,
  /** Describes a product or a place. */
  ofThing: `price cost fee rate tariff fare distance altitude elevation population
    area capacity preis prix precio prezzo preco цена 价格 单价 価格 単価 가격`,
  /** A thing that belongs to one person, and so tells of them. */
  personalThing: 'order invoice file event case visit claim policy contract',
  coordinate: 'lat latitude lon lng long longitude',
  reference: 'ref reference who',
};

export type PeopleHint = keyof typeof HINTS;

export function hintsAt(name: string, hint: string): boolean | undefined {
  if (!(hint in HINTS)) return undefined;
  const parts = name
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .split(/[^\p{L}]+/u);
  return HINTS[hint as PeopleHint].split(/\s+/).some((word) => parts.includes(word));
}
