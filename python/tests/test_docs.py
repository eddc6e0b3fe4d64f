import re
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from conftest import EXAMPLES, QUICK

import synthloom


def test_the_examples_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pd, "read_csv", partial(pd.read_csv, nrows=90))
    for name in ("synth", "fit"):
        monkeypatch.setattr(synthloom, name, partial(getattr(synthloom, name), **QUICK))
    page = (EXAMPLES.parent / "docs/python.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)), {})  # noqa: S102
    assert {path.name for path in tmp_path.iterdir()} == {"examples", "model.loom", "report.html", "synthetic.parquet"}
