// Lets our Linux copy of ONNX Runtime share a process with any other, such as the one that transformers.js brings.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LIBRARY = 'libonnxruntime.so.1';
/** As long as the original, so that nothing in the files moves. */
const OUR_LIBRARY = 'libsynthloomrt.so.1';

// From the ELF specification, for 64-bit files.
const SHT_DYNSYM = 11;
const STB_GLOBAL = 1;
const STB_GNU_UNIQUE = 10;
const SYMBOL_BYTES = 24;

/**
 * The dynamic linker loads one library of each name, and keeps one instance of each "unique" symbol, for the whole
 * process. The binding's pointer to the runtime's functions is such a symbol. No machine code changes.
 */
export function isolateElf(folder) {
  for (const [from, to] of [
    [LIBRARY, OUR_LIBRARY],
    ['onnxruntime_binding.node', 'onnxruntime_binding.node'],
  ]) {
    const elf = readFileSync(join(folder, from));
    const { symbols, names } = dynamicSections(elf);
    const place = names.indexOf(`${LIBRARY}\0`);
    if (place < 0) throw new Error(`${join(folder, from)} no longer names ${LIBRARY}.`);
    names.write(OUR_LIBRARY, place);
    // The high half of a symbol's fifth byte is its binding.
    for (let info = 4; info < symbols.length; info += SYMBOL_BYTES) {
      if (symbols[info] >> 4 === STB_GNU_UNIQUE) symbols[info] = (STB_GLOBAL << 4) | (symbols[info] & 15);
    }
    rmSync(join(folder, from));
    writeFileSync(join(folder, to), elf);
  }
}

/** Views of the table of dynamic symbols, and of the strings that it and the list of needed libraries point into. */
function dynamicSections(elf) {
  const offsetAt = (place) => Number(elf.readBigUInt64LE(place));
  const [firstHeader, headerBytes, count] = [offsetAt(40), elf.readUInt16LE(58), elf.readUInt16LE(60)];
  const sections = Array.from({ length: count }, (_, index) => {
    const header = firstHeader + index * headerBytes;
    const [start, size] = [offsetAt(header + 24), offsetAt(header + 32)];
    return {
      type: elf.readUInt32LE(header + 4),
      link: elf.readUInt32LE(header + 40),
      bytes: elf.subarray(start, start + size),
    };
  });
  const { bytes, link } = sections.find(({ type }) => type === SHT_DYNSYM);
  return { symbols: bytes, names: sections[link].bytes };
}
