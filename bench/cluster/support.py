import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PARTS = 3
PATIENCE_SECONDS = 120


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def wait_for[Found](find: Callable[[], Found | None], pause: float = 0.02) -> Found:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(pause)
    return found


def process_that(is_wanted: Callable[[psutil.Process], bool]) -> psutil.Process | None:
    for process in psutil.process_iter():
        with suppress(psutil.NoSuchProcess):
            if is_wanted(process):
                return process
    return None


def writer_of(part: int) -> psutil.Process:
    """Waits until the command for this part has a file half written, and freezes it there."""
    process = wait_for(lambda: process_that(lambda one: f"{part}/{PARTS}" in one.cmdline()))
    wait_for(lambda: any(".synthloom-" in file.path for file in process.open_files()), pause=0.005)
    process.suspend()
    return process


def assert_joins(parts: list[Path], whole: Path) -> None:
    """The same rows in the same order, with the same types."""
    assert pa.concat_tables(map(pq.read_table, parts)).equals(pq.read_table(whole)), whole.name
