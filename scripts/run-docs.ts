// Runs the `sh` and `ts` examples of the README and docs/ as written, in a folder where the package is installed:
// npx tsx scripts/run-docs.ts FOLDER [PAGE]...
// A PAGE may lie in another checkout, to try an earlier release's examples on this build.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const root = join(import.meta.dirname, '..');
const [folder, ...chosen] = process.argv.slice(2);
const docs = readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md'));
const pages = chosen.length > 0 ? chosen : ['README.md', ...docs.sort().map((name) => `docs/${name}`)];
const env = { ...process.env, PATH: resolve(folder, 'node_modules', '.bin') + delimiter + process.env.PATH };
const TYPE_CHECK = ['--strict', '--module', 'nodenext', '--target', 'es2025', '--skipLibCheck', '--types', 'node'];
const FIT_OF_EXAMPLE = /^(synthloom fit examples\/\S+ -o (\S+)(?: --effort \w+)?)(?: +#.*)?$/gm;
const fitted = new Map<string, string>();

cpSync(join(root, 'examples'), join(folder, 'examples'), { recursive: true });
for (const page of pages) {
  const text = readFileSync(resolve(root, page), 'utf8');
  for (const { 1: language, 2: code, index } of text.matchAll(/^```(sh|ts)\n(.*?)^```$/gms)) {
    // Installing, testing and benchmarking belong to a clone, not to this folder.
    if (/^(npm|npx|git) /m.test(code)) continue;
    const started = performance.now();
    const failure = language === 'sh' ? scriptFailure(code) : moduleFailure(code);
    const place = `${page}:${text.slice(0, index).split('\n').length}`;
    console.log(`${failure ? 'FAILED' : 'ok'} ${place} (${Math.round((performance.now() - started) / 1000)} s)`);
    if (!failure) continue;
    console.log(failure);
    process.exitCode = 1;
  }
}

/** Many pages start with the same fit, so that each can be tried alone. It runs once, and its model is used again. */
function scriptFailure(code: string): string | undefined {
  const script = code.replace(FIT_OF_EXAMPLE, (_, command, model) => {
    if (fitted.has(command)) return `cp ${fitted.get(command)} ${model}`;
    fitted.set(command, `.fitted-${fitted.size}`);
    return `${command}; cp ${model} ${fitted.get(command)}`;
  });
  return failureOf('bash', '-euo', 'pipefail', '-c', script);
}

/** Compiling checks the example against the package's published types. */
function moduleFailure(code: string): string | undefined {
  writeFileSync(join(folder, 'example.mts'), code);
  const typeRoots = ['--typeRoots', join(root, 'node_modules', '@types')];
  const compiler = join(root, 'node_modules', '.bin', 'tsc');
  return failureOf(compiler, ...TYPE_CHECK, ...typeRoots, 'example.mts') ?? failureOf(process.execPath, 'example.mjs');
}

function failureOf(command: string, ...args: string[]): string | undefined {
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd: folder, env, maxBuffer: 2 ** 28 });
  return status === 0 ? undefined : `${error ?? `Exit status ${status}`}\n${`${stdout}${stderr}`.slice(-3000)}`;
}
