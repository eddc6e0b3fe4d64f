import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from conftest import EXAMPLES

import synthloom

ENDLESS_FIT = f"""
import pandas as pd, signal, synthloom, sys
# A job that a shell runs in the background starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
if "notebook" in sys.argv: sys.modules["ipykernel"] = sys
endless = dict(steps=10**6, teacher=False)
synthloom.fit(pd.read_csv({str(EXAMPLES / "patients.csv")!r}, nrows=50, usecols=[1, 2]), threads=1, settings=endless)
"""


def read(descriptor: int) -> bytes:
    assert select.select([descriptor], [], [], 60)[0], "The output has neither gone on nor ended."
    return os.read(descriptor, 1000)


@pytest.mark.parametrize(("place", "ending"), [("terminal", signal.SIGINT), ("notebook", signal.SIGKILL)])
def test_progress_shows_and_neither_child_nor_file_outlives_python(place: str, ending: int, tmp_path: Path) -> None:
    screen, terminal = os.openpty() if place == "terminal" else os.pipe()
    environment = {**os.environ, "TMPDIR": str(tmp_path), "HOME": str(tmp_path), "TQDM_NCOLS": "80", "TQDM_NROWS": "9"}
    command = [sys.executable, "-c", ENDLESS_FIT, place]
    with subprocess.Popen(command, stderr=terminal, cwd=tmp_path, env=environment) as python:
        os.close(terminal)
        try:
            shown = b""
            while b"Training:" not in shown:
                more = read(screen)
                assert more, shown
                shown += more
            python.send_signal(ending)
            # The child shares Python's standard error, which closes once both have gone.
            with suppress(OSError):
                while read(screen):
                    pass
            assert python.wait(60) == -ending
        finally:
            python.kill()
            os.close(screen)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("version", "found"), [(None, "none is on the PATH"), ("v20.1.0", "node is v20.1.0")])
def test_a_missing_or_old_node_says_how_to_get_one(
    version: str | None, found: str, patients: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    if version:
        (tmp_path / "node").write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RuntimeError, match=f"Node.js 26 or later, and .*{found}.*nodejs.org"):
        synthloom.inspect(patients)
