// Copies ONNX Runtime into the package. As a dependency of any kind, its install script would download CUDA files
// and so fail wherever only an npm registry is reachable. It is therefore installed apart, with scripts off.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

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
  return existsSync(join(target, binaries)) && existsSync(manifest) && readJson(manifest).version === version;
}

function bundle(source) {
  if (!existsSync(join(source, binaries))) {
    console.error(`ONNX Runtime ${version} has no build for ${process.platform} on ${process.arch}.`);
    process.exitCode = 1;
    return;
  }
  rmSync(target, { recursive: true, force: true });
  for (const folder of ['dist', binaries]) {
    cpSync(join(source, folder), join(target, folder), { recursive: true, filter: (path) => !path.endsWith('.map') });
  }
  const licence = readFileSync(join(import.meta.dirname, '..', 'LICENSE'), 'utf8');
  writeFileSync(join(target, 'LICENSE'), licence.replace(/^Copyright .*$/m, 'Copyright (c) Microsoft Corporation'));
  // Written last, as it marks the copy as whole.
  writeFileSync(join(target, 'package.json'), `${JSON.stringify({ version, type: 'commonjs' })}\n`);
}

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}
