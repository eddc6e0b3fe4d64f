// Bundles each devDependency that the compiled code imports into dist/vendor/, with its licences. These are libraries
// that would bring dozens or hundreds of small packages into every install.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');
const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
// Every command loads zod, whose 97 files take longer than one. It stays a dependency for its types.
const bundled = new Set([...Object.keys(devDependencies), 'zod']);

rmSync(join(dist, 'vendor'), { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: redirectImports(),
  absWorkingDir: root,
  outdir: join(dist, 'vendor'),
  bundle: true,
  format: 'esm',
  platform: 'node',
  // CommonJS packages call `require` for Node's own modules.
  banner: { js: "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);" },
  legalComments: 'none',
  metafile: true,
});
writeFileSync(join(dist, 'vendor', 'ThirdPartyNotices.txt'), notices(Object.keys(metafile.inputs)));

/** Points the compiled code at the bundles, and gives the package behind each bundle's name. */
function redirectImports() {
  const packages = {};
  for (const file of readdirSync(dist, { recursive: true }).filter((name) => name.endsWith('.js'))) {
    const code = readFileSync(join(dist, file), 'utf8');
    const redirected = code.replace(/(?<=\bfrom '|\bimport\(')[^']+/g, (name) => {
      if (!bundled.has(name)) return name;
      const bundle = name.replace('@', '').replace('/', '-');
      packages[bundle] = name;
      return `./${posix.relative(dirname(file).replaceAll('\\', '/'), 'vendor')}/${bundle}.js`;
    });
    if (redirected !== code) writeFileSync(join(dist, file), redirected);
  }
  return packages;
}

/** Each licence text once, under the names of the packages that carry it. */
function notices(inputs) {
  const folders = new Set(inputs.map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)[0]));
  const holders = new Map();
  for (const folder of [...folders].sort()) {
    const read = (name) => readFileSync(join(root, folder, name), 'utf8');
    const { name, version } = JSON.parse(read('package.json'));
    const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
    const text = files.map(read).join('\n');
    holders.set(text, [...(holders.get(text) ?? []), `${name} ${version}`]);
  }
  return [...holders].map(([text, names]) => `${'='.repeat(80)}\n${names.join('\n')}\n\n${text}`).join('\n');
}
