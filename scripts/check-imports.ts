// Fails if a folder of src/ imports from one that comes after it in LAYERS.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';

const LAYERS =
  'base math privacy nn trees table schema rules encode io language generators text model sampling related evaluate report api index.ts web python cli'.split(
    ' ',
  );
/** The order allows it, but an evaluation must judge any generator's table alike. */
const FORBIDDEN = [
  ['evaluate', 'generators'],
  ['evaluate', 'related'],
];

const root = join(import.meta.dirname, '..', 'src');
const layerOf = (path: string) => relative(root, path).split(sep)[0].replace(/\.js$/, '.ts');
const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => /\.tsx?$/.test(name));

const faults = files.flatMap((name) => {
  const path = join(root, name);
  const from = layerOf(path);
  if (!LAYERS.includes(from)) return [`src/${name}: "${from}" is not a listed layer`];
  const imports = readFileSync(path, 'utf8').matchAll(/\b(?:from |import |import\()'(\.[^']+)'/g);
  return [...imports].flatMap(([, specifier]) => {
    const to = layerOf(resolve(dirname(path), specifier));
    const allowed =
      LAYERS.slice(0, LAYERS.indexOf(from) + 1).includes(to) && !FORBIDDEN.some(([a, b]) => a === from && b === to);
    return allowed ? [] : [`src/${name}: ${from} may not import from ${to} (${specifier})`];
  });
});

console.log(faults.join('\n') || `Imports run one way in ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
