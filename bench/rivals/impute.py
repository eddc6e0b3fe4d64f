"""Fill a table's empty cells with scikit-learn: impute.py {simple,iterative} DATASET_DIR HOLES.csv FILLED.csv

`simple` takes each column's mean or mode. `iterative` is IterativeImputer with its defaults, on one-hot categories.
It leaves a missing category at its mode, as the codes predict each other, so a ridge classifier then fills those.
"""
import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.linear_model import RidgeClassifier

method, folder, holes, filled = sys.argv[1:]
info = json.loads((Path(folder) / "info.json").read_text())
table = pd.read_csv(holes, dtype=dict.fromkeys(info["categorical"], object), keep_default_na=False, na_values=[""])

started = time.perf_counter()
codes = {name: pd.get_dummies(table[name], dtype=float).where(table[name].notna(), axis=0) for name in info["categorical"]}
numbers = table[info["numerical"]]
scale = numbers.std()
matrix = np.hstack([numbers / scale, *codes.values()])
with warnings.catch_warnings(action="ignore"):
    matrix = (IterativeImputer(random_state=0) if method == "iterative" else SimpleImputer()).fit_transform(matrix)

start = numbers.shape[1]
table[info["numerical"]] = matrix[:, :start] * scale.to_numpy()
for name, block in codes.items():
    own, known = np.s_[start : start + block.shape[1]], table[name].notna()
    guesses = block.columns[matrix[:, own].argmax(axis=1)]
    if method == "iterative":
        others = np.delete(matrix, own, axis=1)
        guesses = RidgeClassifier().fit(others[known], table[name][known]).predict(others)
    table[name] = table[name].where(known, guesses)
    start += block.shape[1]
print(json.dumps({"seconds": time.perf_counter() - started}))
table.to_csv(filled, index=False)
