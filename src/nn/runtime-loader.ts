import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import type * as Ort from 'onnxruntime-common';
import { InputError } from '../base/errors.js';

export interface Runtime {
  readonly backend: Ort.Backend;
  readonly Tensor: Ort.TensorConstructor;
}

type Machine = Pick<NodeJS.Process, 'platform' | 'arch'>;

const require = createRequire(import.meta.url);
const FOLDER = fileURLToPath(new URL('../../runtime', import.meta.url));
const BINARIES = join(FOLDER, 'bin', 'napi-v6', process.platform, process.arch);

/** The processors that ONNX Runtime is built for, and what its binaries need from each system. */
const SYSTEMS: Partial<Record<NodeJS.Platform, { arches: string[]; remedy: string }>> = {
  linux: {
    arches: ['x64', 'arm64'],
    remedy:
      'It needs glibc 2.28 or later, with libstdc++; Alpine and other musl systems lack it. ' +
      'Use Debian 10, Ubuntu 20.04, RHEL 8 or later, or a container such as node:22-slim.',
  },
  win32: {
    arches: ['x64', 'arm64'],
    remedy: 'Install the latest Microsoft Visual C++ Redistributable for this processor.',
  },
  darwin: { arches: ['arm64'], remedy: 'It needs macOS 14 or later. Update macOS, or use a Linux container.' },
};

// The runtime reports usage to its vendor unless this is set before it loads. Only the main thread's setting reaches it.
if (isMainThread) process.env.ORT_DISABLE_TELEMETRY = '1';

let loaded: Runtime | undefined;

/** The bundled ONNX Runtime. Its entry point is passed over, as it claims names that `onnxruntime-node` claims too. */
export function loadRuntime(): Runtime {
  if (loaded) return loaded;
  if (process.env.ORT_DISABLE_TELEMETRY !== '1') {
    throw new InputError(
      'device',
      "A worker cannot turn ONNX Runtime's telemetry off. Import 'synthloom' on the main thread before starting it.",
    );
  }
  if (!existsSync(BINARIES)) throw missingBuild(process);
  refuseOlderLibrary();
  try {
    const backend = require(join(FOLDER, 'dist', 'backend.js')).onnxruntimeBackend;
    loaded = { backend, Tensor: require('onnxruntime-common').Tensor };
    return loaded;
  } catch (error) {
    throw loadFailure(error as Error, process);
  }
}

export function missingBuild({ platform, arch }: Machine): InputError {
  if (SYSTEMS[platform]?.arches.includes(arch)) {
    return new InputError(
      'device',
      `This copy of Synthloom has no ONNX Runtime for ${platform} on ${arch}. Install it again on this machine.`,
    );
  }
  const remedy =
    platform === 'darwin'
      ? 'On Apple silicon, install the arm64 build of Node.js. On an Intel Mac, use'
      : 'Use 64-bit Node.js on Linux, Windows or Apple silicon, or';
  return new InputError(
    'device',
    `ONNX Runtime has no build for ${platform} on ${arch}. ${remedy} a Linux container such as node:22-slim.`,
  );
}

export function loadFailure(cause: NodeJS.ErrnoException, { platform }: Machine): InputError {
  const remedy =
    cause.code === 'ERR_DLOPEN_FAILED' ? `${SYSTEMS[platform]?.remedy} If that is met, install` : 'Install';
  const reason = cause.message.split(/\r?\n/)[0].replace(/\.$/, '');
  return new InputError('device', `ONNX Runtime cannot be loaded (${reason}). ${remedy} Synthloom again.`, { cause });
}

/**
 * A process holds one library of each name, and our binding would crash on an older one. On Linux ours has a name of
 * its own. The Windows and macOS binaries are signed, so they keep theirs.
 */
function refuseOlderLibrary(): void {
  const ours: string = require(join(FOLDER, 'package.json')).version;
  const libraries = readdirSync(BINARIES).filter((name) => /onnxruntime.*\.(dll|dylib)$/.test(name));
  for (const path of Object.keys(require.cache)) {
    if (basename(path) !== 'onnxruntime_binding.node') continue;
    if (!libraries.some((name) => existsSync(join(dirname(path), name)))) continue;
    const theirs: string = require(join(dirname(path), '../../../../package.json')).version;
    if (theirs.localeCompare(ours, 'en', { numeric: true }) >= 0) continue;
    throw new InputError(
      'device',
      `This process has loaded onnxruntime-node ${theirs}, and on this system Synthloom would have to share its ` +
        `library. Add "overrides": { "onnxruntime-node": "${ours}" } to your package.json, and install again.`,
    );
  }
}
