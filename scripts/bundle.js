// Bundles the code into dist/bundle/, since Node.js takes a millisecond to load each of its hundreds of files. The
// devDependencies that it imports go in too, with their licences. It also bundles the web page for browsers.
import { cpSync, globSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { build } from 'esbuild';
import { build as rolldown } from 'rolldown';

/** What a process or a thread starts from. `files` in package.json has the same patterns. */
const ENTRIES = ['index.ts', '**/main.ts', '**/*worker.ts'];
/** What the main jobs load first. */
const JOBS = ['inspect', 'fit', 'load-model', 'evaluate', 'audit'].map((name) => `api/${name}`);

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');
// It is as deep as the folders of src/, so paths from `import.meta` hold.
const bundle = join(dist, 'bundle');
const sourceOf = (module) => join(root, 'src', `${module}.ts`);

const inputs = [...(await bundleCode()), ...(await bundlePage()), 'node_modules/@faker-js/faker'];
writeFileSync(join(bundle, 'ThirdPartyNotices.txt'), notices(inputs.filter((path) => path.includes('node_modules/'))));

/** Points each compiled entry at its bundle, and gives the files that went in. Other compiled files are for tests. */
async function bundleCode() {
  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const { WORD_LISTS } = await import('../dist/schema/details/word-lists.js');
  const replacements = {
    'word-lists.ts': `export const WORD_LISTS = JSON.parse(${JSON.stringify(JSON.stringify(WORD_LISTS))});`,
    // Half of zod is its messages in other languages.
    [join('zod', 'v4', 'locales', 'index.js')]: 'export {};',
  };
  const entries = globSync(ENTRIES, { cwd: join(root, 'src') }).map((path) => path.slice(0, -3).replaceAll('\\', '/'));
  const nameOf = (entry) => entry.replaceAll('/', '-');
  const sources = entries.map(sourceOf);
  // Every job loads zod, which is a dependency only for its types.
  const installed = Object.keys(dependencies).filter((name) => name !== 'zod');
  const { output } = await rolldown({
    input: Object.fromEntries(entries.map((entry) => [nameOf(entry), sourceOf(entry)])),
    cwd: root,
    platform: 'node',
    external: (path) => installed.some((name) => `${path}/`.startsWith(`${name}/`)),
    plugins: [
      { name: 'replace', load: (path) => Object.entries(replacements).find(([end]) => path.endsWith(end))?.[1] },
    ],
    preserveEntrySignatures: 'allow-extension',
    output: {
      dir: bundle,
      cleanDir: true,
      comments: false,
      codeSplitting: {
        includeDependenciesRecursively: false,
        // An entry that awaits a lazy import would wait for ever if that import needed the entry's chunk.
        groups: [
          {
            debugName: 'shared',
            test: (path) => !sources.includes(path),
            name: chunkNamer([...sources, ...JOBS.map(sourceOf)]),
          },
        ],
      },
    },
  });
  for (const entry of entries) {
    const path = posix.relative(posix.dirname(entry), `bundle/${nameOf(entry)}.js`).replace(/^(?!\.)/, './');
    const shebang = entry === 'cli/main' ? '#!/usr/bin/env node\n' : '';
    writeFileSync(join(dist, `${entry}.js`), `${shebang}export * from '${path}';\n`);
  }
  return output.flatMap(({ moduleIds = [] }) => moduleIds.map((path) => relative(root, path).replaceAll('\\', '/')));
}

/**
 * Files share a chunk if the same `starts` import them. Left alone, the bundler does that for every lazy import, which
 * leaves half as many chunks as files.
 */
function chunkNamer(starts) {
  let reached;
  const chunks = new Map();
  return (path, context) => {
    reached ??= starts.map((start) => {
      const paths = new Set([start]);
      for (const from of paths) for (const to of context.getModuleInfo(from)?.importedIds ?? []) paths.add(to);
      return paths;
    });
    const users = starts.filter((_, index) => reached[index].has(path)).join();
    return users ? chunks.getOrInsert(users, `shared${chunks.size}`) : null;
  };
}

/** Puts the page and its examples into dist/web/, and gives the files that went into it. */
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
  return Object.keys(metafile.inputs);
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
