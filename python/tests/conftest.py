import datetime as dt
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import synthloom

EXAMPLES = Path(__file__).parents[2] / "examples"
# What goes in and out does not depend on how well the network has learned.
QUICK: dict[str, Any] = {"settings": {"steps": 2, "width": 8, "blocks": 1, "teacher": False}, "effort": "quick"}
QUICK |= {"seed": 1, "threads": 1}
ROWS = 200
SIZES = ["small", "unheard-of", "medium", "rarest-size", "large"]


@pytest.fixture(scope="session")
def patients() -> pd.DataFrame:
    return pd.read_csv(EXAMPLES / "patients.csv", nrows=ROWS, usecols=["age", "sex", "region", "bmi", "readmitted"])


@pytest.fixture(scope="session")
def typed() -> pd.DataFrame:
    """A column of each dtype. One person has the rarest size, and nobody the unheard-of one."""
    random = np.random.default_rng(1)

    def drawn(values: list[Any], dtype: Any = object) -> pd.Series[Any]:
        return pd.Series([values[place] for place in random.integers(len(values), size=ROWS)], dtype=dtype)

    days = [dt.date(2024, 3, 1) + dt.timedelta(days) for days in range(60)]
    moments = pd.Series(pd.Timestamp("2024-03-01") + pd.to_timedelta(random.integers(10**7, size=ROWS), unit="s"))
    size = drawn(["small", "medium", "large"], pd.CategoricalDtype(SIZES, ordered=True))
    size[0] = "rarest-size"
    age = drawn(list(range(20, 80)), "int8")
    frame = pd.DataFrame(
        {
            "size": size,
            "age": age,
            "band": pd.cut(age, [0, 40, 60, 100]),
            "stage": pd.cut(age, [0, 50, 100], labels=["young", "old"]),
            "grade": drawn([1, 2, 3], pd.CategoricalDtype([3, 2, 1], ordered=True)),
            "colour": drawn(["red", "blue", None], "category"),
            "seen": moments.dt.tz_localize("UTC").dt.tz_convert("Europe/Oslo").dt.as_unit("ns"),
            "naive": moments.sample(frac=1, random_state=1, ignore_index=True).dt.as_unit("s"),
            "day": drawn([*days, None]),
            "clock": drawn([dt.time(9), dt.time(13, 30)]),
            "month": drawn(["2024-01", "2024-02", "2024-03"], "period[M]"),
            "stay": drawn([pd.Timedelta(hours=hours) for hours in range(-5, 70)], "timedelta64[us]"),
            "visits": drawn([0, 1, 2, None], "UInt16"),
            "large": drawn([2**60 + 1, 2**61 + 1, None], "Int64"),
            "weight": pd.Series(random.normal(70, 9, ROWS).round(1), dtype="float32"),
            "flag": drawn([True, False], bool),
            "maybe": drawn([True, False, None], "boolean"),
            "price": drawn([Decimal(cents) / 100 for cents in range(1001, 1100, 2)]),
            "fee": drawn([Decimal("1.50"), Decimal("2.25"), None], pd.ArrowDtype(pa.decimal128(9, 2))),
            "town": drawn(["Oslo", "São Paulo", None], "str"),
            "word": drawn(["up", "down", None], "string"),
            "boxed": drawn(["in", "out"]),
            "mixed": drawn([1, "many", 2.5]),
            "tags": drawn([["a"], ["a", "b"], ["c"]]),
            7: drawn([0.5, 1.5, None], "Float64"),
            pd.Timestamp("2024-01-31"): drawn(["x", "y"], pd.ArrowDtype(pa.string())),
        }
    )
    return frame.set_axis(pd.Index([f"P-{number}" for number in random.permutation(9000)[:ROWS] + 1000], name="id"))


@pytest.fixture(scope="session")
def model(typed: pd.DataFrame) -> synthloom.Model[pd.DataFrame]:
    return synthloom.fit(typed, **QUICK)
