"""Fit and sample one table on one thread: flat.py {argn,copula} DATASET_DIR OUTPUT.csv SEED CAP TIMED_ROWS

`argn` is TabularARGN from mostlyai-engine, which stops training after CAP CPU seconds. `copula` is SDV's
GaussianCopulaSynthesizer. Both are told the column types in info.json, and keep their defaults.
Writes as many rows as are real. Prints CPU seconds for the fit and for TIMED_ROWS rows, without imports and files.
"""
import json
import sys
from pathlib import Path

from support import tabular_argn, timed

# isort: split
import numpy as np
import pandas as pd

method, folder, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
seed, cap, timed_rows = map(int, sys.argv[4:])
info = json.loads((folder / "info.json").read_text())
real = pd.read_csv(
    folder / "train.csv.gz", dtype=dict.fromkeys(info["categorical"], object), keep_default_na=False,
    na_values={name: ["", "NA"] for name in info["numerical"]} | {name: [""] for name in info["categorical"]})


def argn():
    model = tabular_argn(seed, cap)
    return lambda: model.fit(real), model.sample


def copula():
    from sdv.metadata import Metadata
    from sdv.single_table import GaussianCopulaSynthesizer

    columns = {name: {"sdtype": kind} for kind in ("numerical", "categorical") for name in info[kind]}
    np.random.seed(seed)
    model = GaussianCopulaSynthesizer(Metadata.load_from_dict({"tables": {"table": {"columns": columns}}}))
    return lambda: model.fit({"table": real}), lambda rows: model.sample(rows)["table"]


result, sys.stdout = sys.stdout, sys.stderr
fit, sample = {"argn": argn, "copula": copula}[method]()
figures = {"fit CPU s": timed(fit)[1]}
sample(len(real)).to_csv(output, index=False)
if timed_rows:
    figures["rows/CPU s"] = timed_rows / timed(lambda: sample(timed_rows))[1]
print(json.dumps(figures), file=result)
