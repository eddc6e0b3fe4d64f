// Copies ONNX Runtime into the package. As a dependency, its install script would download CUDA files and so
// fail wherever only an npm registry is reachable.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const source = dirname(createRequire(import.meta.url).resolve('onnxruntime-node/package.json'));
const target = fileURLToPath(new URL('../runtime', import.meta.url));
// Releases carry every platform; a local install needs only its own.
const binaries = process.argv.includes('--all-platforms') ? [] : [process.platform, process.arch];

rmSync(target, { recursive: true, force: true });
for (const folder of ['dist', join('bin', 'napi-v6', ...binaries)]) {
  cpSync(join(source, folder), join(target, folder), { recursive: true, filter: (path) => !path.endsWith('.map') });
}
writeFileSync(join(target, 'package.json'), '{ "type": "commonjs" }\n');
const licence = readFileSync(new URL('../LICENSE', import.meta.url), 'utf8');
writeFileSync(join(target, 'LICENSE'), licence.replace(/^Copyright .*$/m, 'Copyright (c) Microsoft Corporation'));
