// Copies ONNX Runtime into the package. As a dependency of any kind, its install script would download CUDA files
// and so fail wherever only an npm registry is reachable. It is therefore installed apart, with scripts off.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isolateElf } from './isolate-elf.js';

/**
 * DirectML is not under the MIT licence, and Windows loads it only on demand, for a provider that we never ask for.
 * The macOS library comes under two names, of which the binding links the one with the major version alone.
 */
const UNUSED = /(DirectML\.dll|\.\d+\.\d+\.\d+\.dylib)$/;
/** Raise this whenever the copy is made differently, so that existing clones make it again. */
const LAYOUT = 2;

const locked = join(import.meta.dirname, 'runtime');
const target = join(import.meta.dirname, '..', 'runtime');
const version = readJson(join(locked, 'package.json')).dependencies['onnxruntime-node'];
// Releases carry every platform; a local install needs only its own.
const allPlatforms = process.argv.includes('--all-platforms');
const binaries = join('bin', 'napi-v6', ...(allPlatforms ? [] : [process.platform, process.arch]));

// `npm publish` runs this twice, and the second run must keep the other platforms that the first one added.
if (allPlatforms || !isBundled()) {
  const scratch = mkdtempSync(join(tmpdir(), 'synthloom-runtime-'));
  try {
    cpSync(locked, scratch, { recursive: true });
    // The flags undo settings that the outer npm command hands down.
    execSync('npm ci --ignore-scripts --no-audit --no-fund --no-dry-run --no-global --prefix .', { cwd: scratch });
    bundle(join(scratch, 'node_modules', 'onnxruntime-node'));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function isBundled() {
  const manifest = join(target, 'package.json');
  const copy = existsSync(manifest) ? readJson(manifest) : {};
  return existsSync(join(target, binaries)) && copy.version === version && copy.layout === LAYOUT;
}

function bundle(source) {
  // The install goes on, since the first call that needs the runtime names the remedy, and `inspect` needs none.
  if (!existsSync(join(source, binaries))) {
    console.warn(`ONNX Runtime ${version} has no build for ${process.platform} on ${process.arch}.`);
    return;
  }
  rmSync(target, { recursive: true, force: true });
  for (const path of [join('dist', 'backend.js'), join('dist', 'binding.js'), binaries]) {
    cpSync(join(source, path), join(target, path), { recursive: true, filter: (file) => !UNUSED.test(file) });
  }
  const linux = join(target, 'bin', 'napi-v6', 'linux');
  for (const arch of existsSync(linux) ? readdirSync(linux) : []) isolateElf(join(linux, arch));
  // The npm package lacks both files. These are from the same release's Python wheel.
  for (const name of ['LICENSE', 'ThirdPartyNotices.txt']) cpSync(join(locked, name), join(target, name));
  // Written last, as it marks the copy as whole.
  writeFileSync(join(target, 'package.json'), `${JSON.stringify({ version, layout: LAYOUT, type: 'commonjs' })}\n`);
}

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}
