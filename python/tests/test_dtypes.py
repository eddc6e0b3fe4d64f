import base64
import pickle
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
from conftest import QUICK
from pandas.testing import assert_frame_equal, assert_index_equal

import synthloom

type Model = synthloom.Model[pd.DataFrame]


def test_a_sample_has_the_real_dtypes_labels_and_index(typed: pd.DataFrame, model: Model) -> None:
    synthetic = model.sample(100, seed=1)
    sizes = pd.CategoricalDtype(["small", "medium", "large"], ordered=True)
    expected = typed.iloc[:0].assign(size=pd.Categorical([], dtype=sizes))
    assert_frame_equal(synthetic.iloc[:0], expected)
    assert not set(synthetic.index) & set(typed.index)
    for name in ["band", "stage", "grade", "clock", "month", "large", "fee", "town", "mixed"]:
        assert set(synthetic[name].dropna()) == set(typed[name].dropna())
    # A date is learned as its week and the rest, so it may lie anywhere in the first week or the last.
    weeks, real_weeks = (frame["seen"].dt.strftime("%G-%V") for frame in (synthetic, typed))
    assert weeks.between(real_weeks.min(), real_weeks.max()).all()
    assert all(age in band for age, band in zip(synthetic["age"], synthetic["band"], strict=True))
    assert [{type(cell) for cell in synthetic[name]} for name in ("price", "tags")] == [{Decimal}, {list}]


def test_a_saved_or_pickled_model_gives_the_same_shards_in_a_new_process(model: Model, tmp_path: Path) -> None:
    model.save(tmp_path / "model.loom")
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(model))
    program = """if True:
        import pandas as pd, synthloom
        models = [synthloom.load_model("model.loom"), pd.read_pickle("model.pickle")]
        pd.to_pickle([model.sample(9, seed=2, shard=(i + 1, 2)) for i, model in enumerate(models)], "shards.pickle")
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    shards = pickle.loads((tmp_path / "shards.pickle").read_bytes())
    assert_frame_equal(pd.concat(shards), model.sample(9, seed=2))

    saved = (tmp_path / "model.loom").read_bytes()
    unpacked = b"".join(map(base64.b64decode, re.findall(rb"(?<=\")/////[\w+/=]+", saved)))
    assert b"Europe/Oslo" in unpacked
    for held in (saved + unpacked, pickle.dumps(model)):
        assert b"medium" in held
        assert not re.search(rb"rarest-size|unheard-of|P-\d{4}", held)


def test_imputing_changes_only_the_missing_cells(typed: pd.DataFrame, model: Model) -> None:
    holes = typed.iloc[:30].copy()
    holes.loc[holes.index[3:9], ["size", "seen", "visits"]] = None
    filled = model.impute(holes, columns=["size", "seen", "visits"], seed=1)
    assert filled[["size", "seen", "visits"]].notna().all(axis=None)
    holes.update(filled, overwrite=False)
    assert_frame_equal(filled, holes)


def test_levels_of_labels_and_of_the_index_survive(patients: pd.DataFrame) -> None:
    real = patients.set_index(["region", "sex"])
    real.columns = pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2)], names=["group", "visit"])
    synthetic = synthloom.fit(real, **QUICK).sample(50)
    assert_index_equal(synthetic.columns, real.columns)
    assert synthetic.index.names == ["region", "sex"]
    assert set(synthetic.index) <= set(real.index)


def test_a_dtype_does_not_tell_which_smoothed_numbers_are_real(patients: pd.DataFrame) -> None:
    real = patients.assign(bmi=pd.Categorical(patients["bmi"]), age=[*patients["age"][10:], *["unknown"] * 10])
    model = synthloom.fit(real, **QUICK)
    few, many = model.sample(3), model.sample(300)
    assert list(few["bmi"].cat.categories) == sorted(set(few["bmi"].dropna()))
    assert {type(cell) for cell in many["age"] if cell != "unknown"} == {int}


def test_a_private_model_lists_only_the_categories_that_it_releases(typed: pd.DataFrame) -> None:
    real = pd.concat([typed[["size", "age", "seen", "flag"]]] + [typed[["size", "age", "seen", "flag"]][1:]] * 9)
    notes: list[str] = []
    settings = {"steps": 2, "width": 8, "blocks": 1}
    model = synthloom.fit(real.reset_index(drop=True), epsilon=50, settings=settings, on_note=notes.append, threads=1)
    synthetic = model.sample(20)
    assert list(synthetic["size"].cat.categories[:3]) == ["small", "medium", "large"]
    assert b"rarest-size" not in pickle.dumps(model)
    assert synthetic.dtypes[1:].equals(real.dtypes[1:])
    assert "dtypes" in notes[-1]
    assert "dtypes" in synthloom.inspect(model).text
