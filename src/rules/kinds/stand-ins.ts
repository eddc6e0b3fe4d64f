/**
 * Rare labels come out as stand-ins, and each must go with the same value in every block. So a stand-in's last digits
 * or letters are read as a serial number that picks the value, and are rewritten where another value was drawn.
 */

const DIGITS = { alphabet: '0123456789', last: /\d{1,9}(?=\D*$)/ };
const CAPITALS = { alphabet: 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', last: /[A-Z]{1,6}(?=[^A-Z]*$)/ };
const LETTERS = { alphabet: 'abcdefghijklmnopqrstuvwxyz', last: /[a-z]{1,6}(?=[^a-z]*$)/ };

export function serialOf(label: string): number {
  const { alphabet, text } = serialPart(label);
  return [...text].reduce((serial, character) => serial * alphabet.length + alphabet.indexOf(character), 0);
}

/** A label much like this one, not `taken`, whose serial number leaves `remainder` when divided by `modulus`. */
export function withSerial(label: string, remainder: number, modulus: number, taken: (label: string) => boolean) {
  const { alphabet, text, start } = serialPart(label);
  let serial = serialOf(label);
  serial += remainder - (serial % modulus);
  if (serial >= alphabet.length ** text.length && serial >= modulus) serial -= modulus;
  for (; ; serial += modulus) {
    const digits = [...serial.toString(alphabet.length).padStart(text.length, '0')];
    const spelled = digits.map((digit) => alphabet[Number.parseInt(digit, alphabet.length)]).join('');
    const candidate = label.slice(0, start) + spelled + label.slice(start + text.length);
    if (!taken(candidate)) return candidate;
  }
}

function serialPart(label: string) {
  for (const { alphabet, last } of [DIGITS, LETTERS, CAPITALS]) {
    const match = last.exec(label);
    if (match) return { alphabet, text: match[0], start: match.index };
  }
  return { alphabet: DIGITS.alphabet, text: '', start: label.length };
}
