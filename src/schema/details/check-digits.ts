/** The weighted sum of a number's digits. */
function weighted(number: string, weightAt: (place: number) => number): number {
  return [...number].reduce((total, digit, place) => total + (digit === 'X' ? 10 : Number(digit)) * weightAt(place), 0);
}

/** The remainder of a number of any length, in which the letters A to Z stand for 10 to 35. */
function remainder(number: string, divisor: number): number {
  return [...number].reduce((rest, sign) => (rest * (sign > '9' ? 100 : 10) + Number.parseInt(sign, 36)) % divisor, 0);
}

function luhn(number: string): boolean {
  const doubled = [...number].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return doubled.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

/** Permutes each digit once more than the digit to its right, and multiplies them in the dihedral group of order 10. */
function verhoeff(number: string): boolean {
  const product = [...number].reverse().reduce((left, digit, place) => {
    let right = Number(digit);
    for (let turn = 0; turn < place % 8; turn++) right = Number('1576283094'[right]);
    return ((left + (left < 5 ? right : 10 - right)) % 5) + (left < 5 === right < 5 ? 0 : 5);
  }, 0);
  return product === 0;
}

/** Each scheme has the form of its numbers, without spaces and marks, and the test that real ones pass. */
const CHECKS = {
  iban: [/^[A-Z]{2}\d\d[A-Z\d]{11,30}$/, (n) => remainder(n.slice(4) + n.slice(0, 4), 97) === 1],
  // Cards, IMEIs, and the Canadian, Swedish, Israeli and South African personal numbers.
  luhn: [/^\d{9,19}$/, luhn],
  aadhaar: [/^\d{12}$/, verhoeff],
  nhs: [/^\d{10}$/, (n) => weighted(n, (place) => 10 - place) % 11 === 0],
  bsn: [/^\d{9}$/, (n) => weighted(n, (place) => (place < 8 ? 9 - place : -1)) % 11 === 0],
  cpf: [/^\d{11}$/, (n) => ((10 * weighted(n.slice(0, 10), (place) => 11 - place)) % 11) % 10 === Number(n[10])],
  pesel: [/^\d{11}$/, (n) => weighted(n, (place) => (place < 10 ? [1, 3, 7, 9][place % 4] : 1)) % 10 === 0],
  nir: [/^\d{15}$/, (n) => 97 - remainder(n.slice(0, 13), 97) === Number(n.slice(13))],
  dni: [/^\d{8}[A-Z]$/, (n) => 'TRWAGMYFPDXBNJZSQVHLCKE'[remainder(n.slice(0, 8), 23)] === n[8]],
  chineseId: [/^\d{17}[\dX]$/, (n) => weighted(n, (place) => 2 ** (17 - place)) % 11 === 1],
} satisfies Record<string, [form: RegExp, test: (number: string) => boolean]>;

export type Check = keyof typeof CHECKS;
export const CHECK_NAMES = Object.keys(CHECKS) as Check[];

/** Whether a number has the right check digit under a scheme. Spaces and marks in it are ignored. */
export function passesCheck(check: Check, text: string): boolean {
  const [form, test] = CHECKS[check];
  const number = text.toUpperCase().replace(/[^A-Z\d]/g, '');
  return form.test(number) && test(number);
}
