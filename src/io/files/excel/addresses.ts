/** The index of the column in an address: 0 for `A7`. */
export function columnOf(address: string): number {
  let number = 0;
  for (let at = 0; address.charCodeAt(at) >= 65; at++) number = 26 * number + (address.charCodeAt(at) & 31);
  return number - 1;
}

export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}
