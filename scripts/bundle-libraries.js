// Bundles each devDependency that the compiled code imports into dist/vendor/, with its licences. These are libraries
// that would bring dozens or hundreds of small packages into every install. It also bundles the web page for browsers.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');
const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
// Every command loads zod, whose 97 files take longer than one. It stays a dependency for its types.
const bundled = new Set([...Object.keys(devDependencies), 'zod']);

const pageInputs = await bundlePage();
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
writeFileSync(join(dist, 'vendor', 'ThirdPartyNotices.txt'), notices([...Object.keys(metafile.inputs), ...pageInputs]));

/** Puts the page and its examples into dist/web/, and gives the libraries' files that went into it. */
async function bundlePage() {
  const [page, web] = [join(root, 'src', 'web', 'page'), join(dist, 'web')];
  // The compiler has only to check the page.
  for (const folder of ['page', 'assets', 'examples']) rmSync(join(web, folder), { recursive: true, force: true });
  const { STYLE } = await import('../dist/report/html/style.js');
  const reportStyle = {
    name: 'report-style',
    setup(bundler) {
      bundler.onResolve({ filter: /^report-style$/ }, ({ path }) => ({ path, namespace: path }));
      // Its rules for the whole page then match nothing.
      const contents = `.report { ${STYLE.replace(/^@page.*$/m, '')} }`;
      bundler.onLoad({ filter: /./, namespace: 'report-style' }, () => ({ contents, loader: 'css' }));
    },
  };
  const { metafile } = await build({
    entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map((name) => join(page, name)),
    absWorkingDir: root,
    outdir: join(web, 'assets'),
    assetNames: '[name]',
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    plugins: [reportStyle],
    bundle: true,
    minify: true,
    format: 'esm',
    legalComments: 'none',
    metafile: true,
  });
  cpSync(join(root, 'examples', 'patients.csv'), join(web, 'examples', 'patients', 'patients.csv'));
  cpSync(join(root, 'examples', 'shop'), join(web, 'examples', 'shop'), { recursive: true });
  return Object.keys(metafile.inputs).filter((path) => path.includes('node_modules/'));
}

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
