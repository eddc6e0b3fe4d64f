import html
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES, QUICK
from pandas.testing import assert_frame_equal

import synthloom


def test_synth_gives_rows_and_a_sandboxed_report(patients: pd.DataFrame, tmp_path: Path) -> None:
    name = '"></iframe><script>'
    stages: list[dict[str, Any]] = []
    real = patients[:90].rename(columns={"bmi": name})
    result = synthloom.synth(real, rows=np.int64(30), where="age>=65", on_progress=stages.append, **QUICK)
    assert len(result.synthetic) == 30
    assert result.synthetic["age"].min() >= 65
    assert not result.leaks
    assert {"sampling", "evaluating"} <= {stage["id"] for stage in stages}
    assert result.evaluation.metrics["value"]["shapeError"] == result.evaluation.data["metrics"]["shapeError"]["value"]
    assert "May it be shared?" in repr(result.evaluation)

    before, page, after = result._repr_html_().partition(html.escape("<!doctype html>"))
    assert before.startswith("<iframe sandbox ")
    assert (page + after).count("<") == 1
    result.evaluation.save(tmp_path / "report.html")
    assert "&lt;script&gt;" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_leak_warns_even_when_quiet(patients: pd.DataFrame, capfd: pytest.CaptureFixture[str]) -> None:
    real = patients.assign(code=[f"K{number**3}" for number in range(len(patients))])
    schema = {"entity": None, "columns": [{"name": "code", "kind": "category"}]}
    with pytest.warns(synthloom.LeakWarning, match="Share neither"):
        result = synthloom.synth(real, model="cart", schema=schema, keep_rare=True, quiet=True, seed=1, threads=1)
    assert result.leaks
    assert "--" not in result.evaluation.text
    assert capfd.readouterr() == ("", "")


def test_evaluate_and_audit_find_copies(patients: pd.DataFrame) -> None:
    real, holdout = patients[:100], patients[100:]
    evaluation = synthloom.evaluate(real, real, holdout=holdout, target="readmitted")
    assert evaluation.data["rows"] == {"real": 100, "synthetic": 100, "holdout": 100}
    assert evaluation.data["verdict"]["sharing"]["answer"] == "leaks"

    audit = synthloom.audit(real, patients[60:140])
    assert not audit.findings.loc[:99, "kept"].any()
    assert len(audit.kept) >= 30
    assert_frame_equal(audit.kept, patients.loc[audit.kept.index])
    assert sum(audit.dropped.values()) == 80 - len(audit.kept)


def test_related_tables_are_a_dict() -> None:
    customers = pd.read_csv(EXAMPLES / "shop/customers.csv", nrows=60, usecols=["customer_id"], index_col=0)
    customers["tier"] = pd.Categorical(["gold", "basic"] * 29 + ["gold", "rarest"], ["rarest", "gold", "basic"], True)
    orders = pd.DataFrame({"order_id": range(180), "customer_id": customers.index.repeat(3), "items": [1, 2] * 90})
    real = {"customers": customers, "orders": orders.astype({"items": "Int8"}), "returns": orders[["order_id"]][:0]}
    model = synthloom.fit(real, **QUICK)
    synthetic = model.sample(scale=2)
    assert len(synthetic["customers"]) == 120
    tiers = synthetic["customers"]["tier"].cat.categories
    assert [tier for tier in tiers if not tier.startswith("other-")] == ["gold", "basic"]
    assert synthetic["orders"]["customer_id"].isin(synthetic["customers"].index).all()
    assert synthetic["orders"].dtypes.equals(real["orders"].dtypes)
    assert_frame_equal(synthetic["returns"], real["returns"])

    audit = synthloom.audit(real, synthetic)
    assert list(audit.kept["customers"].index) == list(synthetic["customers"].index[audit.findings["kept"]])


def test_a_model_of_the_command_opens() -> None:
    model = synthloom.load_model(EXAMPLES.parent / "test/api/fixtures/v1/cart.loom")
    assert list(model.sample(5)) == list(pd.read_csv(EXAMPLES.parent / "test/api/fixtures/v1/cart.csv"))


@pytest.mark.parametrize(
    ("options", "message", "option"),
    [
        ({"max_second": 1}, 'There is no option "max_second". Did you mean `max_seconds`?', "max_seconds"),
        ({"keep_rare": "yes"}, "The option `keep_rare` is wrong.", "keep_rare"),
        ({"model": "cart", "settings": {"a_b": 1}}, 'cart has no setting "a_b". Its settings are: min_leaf', None),
        ({"seed": object()}, "An option holds a value that none takes", None),
    ],
)
def test_options_are_named_as_python_spells_them(
    patients: pd.DataFrame, options: dict[str, Any], message: str, option: str | None
) -> None:
    with pytest.raises(synthloom.InputError) as raised:
        synthloom.fit(patients, **options)
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error).startswith(message)
    assert (error.code, error.option) == ("option", option)


@pytest.mark.parametrize(
    ("real", "message"),
    [("patients.csv", "Give a pandas"), ({"a": [1]}, "Give a pandas"), (pd.DataFrame(), "has 0 rows")],
)
def test_what_is_no_table_is_refused(real: Any, message: str) -> None:
    with pytest.raises(synthloom.InputError, match=message):
        synthloom.fit(real)
