import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import psutil
import pytest
from support import EXAMPLES, ROOT, run


def pytest_configure() -> None:
    if any(stats.isup for name, stats in psutil.net_if_stats().items() if name != "lo"):
        raise pytest.UsageError("These checks start servers. Run them with bench/cluster/run, which isolates them.")


@pytest.fixture(scope="session", autouse=True)
def command(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Puts this clone's `synthloom` on the PATH."""
    path = tmp_path_factory.mktemp("bin") / "synthloom"
    path.write_text(f'#!/bin/sh\nexec node {shlex.quote(str(ROOT / "dist/cli/main.js"))} "$@"\n')
    path.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(path.parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def patients_model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("model") / "model.loom"
    run("synthloom", "fit", EXAMPLES / "patients.csv", "-o", path, "--effort", "quick", "--seed", 1)
    return path
