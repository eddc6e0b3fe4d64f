"""The Python package on a Dask cluster of two worker processes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import dask
import dask.dataframe as dd
import pandas as pd
import psutil
import pytest
from distributed import Client
from pandas.testing import assert_frame_equal
from support import EXAMPLES, PARTS, process_that, wait_for

import synthloom

INDICES = range(1, PARTS + 1)
QUICK = {"effort": "quick", "seed": 1, "quiet": True}


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


def test_one_table(client: Client) -> None:
    dates = ["admitted", "discharged"]
    real = pd.read_csv(EXAMPLES / "patients.csv", parse_dates=dates, dtype={"region": "category"})
    model = synthloom.fit(real, **QUICK)
    meta = dd.utils.clear_known_categories(model.sample(1)[:0])
    with dask.config.set({"dataframe.convert-string": False}):
        joined = client.compute(dd.from_map(partial(part, model, rows=15_000), INDICES, meta=meta), retries=1)
    cause_mishaps()
    assert_frame_equal(joined.result().reset_index(drop=True), model.sample(15_000, seed=7), check_exact=True)


def test_related_tables(client: Client) -> None:
    real = {path.stem: pd.read_csv(path) for path in sorted((EXAMPLES / "shop").iterdir())}
    model = synthloom.fit(real, keep=["categories", "products"], **QUICK)
    futures = client.map(partial(part, model, scale=110), INDICES, retries=1)
    cause_mishaps()
    parts, whole = client.gather(futures), model.sample(scale=110, seed=7)
    assert all(len(tables["orders"]) > 10_000 for tables in parts)
    assert set().union(*parts) == whole.keys()
    for name, table in whole.items():
        joined = pd.concat([tables[name] for tables in parts if name in tables], ignore_index=True)
        assert_frame_equal(joined, table, check_exact=True)


def part(model: synthloom.Model[Any], index: int, **size: int) -> Any:
    return model.sample(**size, seed=7, shard=(index, PARTS), threads=1, quiet=True)


def cause_mishaps() -> None:
    """Kills one task's Node.js, and then the worker of another's, which must not be left running."""

    def is_at_work(process: psutil.Process) -> bool:
        return " ".join(process.cmdline()).endswith("python/main.js") and process.cpu_times().user > 0.2

    first = wait_for(lambda: process_that(is_at_work))
    first.kill()
    second = wait_for(lambda: process_that(lambda process: process != first and is_at_work(process)))
    second.parent().kill()
    wait_for(lambda: not second.is_running())
