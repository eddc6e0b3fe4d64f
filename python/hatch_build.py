"""Puts the built Node.js package into the wheel, with its production dependencies and this platform's runtime."""

import json
import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The runtime's folder for each system and processor, and the oldest system on which it loads.
PLATFORMS = {
    ("Linux", "x86_64"): ("linux/x64", "manylinux_2_28_x86_64"),
    ("Linux", "aarch64"): ("linux/arm64", "manylinux_2_28_aarch64"),
    ("Darwin", "arm64"): ("darwin/arm64", "macosx_14_0_arm64"),
    ("Windows", "AMD64"): ("win32/x64", "win_amd64"),
    ("Windows", "ARM64"): ("win32/arm64", "win_arm64"),
}
NEVER_RUN = (".ts", ".cts", ".mts", ".map")


class BundleHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        clone = Path(self.root).parent
        machine = platform.system(), platform.machine()
        if machine not in PLATFORMS:
            raise SystemExit(f"ONNX Runtime has no build for {' on '.join(machine)}. Use a Linux container.")
        if version == "editable":
            raise SystemExit("The package carries a copy of the build, so it cannot be editable. Leave out -e.")
        folder, tag = PLATFORMS[machine]
        binaries = f"runtime/bin/napi-v6/{folder}"
        if not all((clone / path).exists() for path in (binaries, "dist/python/main.js", "dist/bundle")):
            raise SystemExit(f"The clone is not built. Run `npm ci` in {clone}, then install again.")

        locked = json.loads((clone / "package-lock.json").read_text(encoding="utf-8"))["packages"]
        dependencies = [path for path, package in locked.items() if path and not package.get("dev")]
        files = [clone / "package.json", clone / "LICENSE", *filter(Path.is_file, (clone / "runtime").iterdir())]
        packed = json.loads((clone / "package.json").read_text(encoding="utf-8"))["files"]
        built = [path for pattern in packed if pattern.startswith("dist/") for path in clone.glob(pattern)]
        files += [path for path in built if path.suffix == ".js"]
        folders = [*filter(Path.is_dir, built), *(clone / path for path in ("runtime/dist", binaries, *dependencies))]
        files += [file for folder in folders for file in files_in(folder)]
        build_data["force_include"] = {str(file): f"synthloom/_node/{file.relative_to(clone)}" for file in files}
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")


def files_in(folder: Path) -> Iterator[Path]:
    """The lock lists nested packages by themselves."""
    for parent, folders, names in folder.walk():
        folders[:] = [name for name in folders if name != "node_modules"]
        yield from (parent / name for name in names if not name.endswith(NEVER_RUN))
