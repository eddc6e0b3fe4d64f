"""Time Anonymeter's attacks: anonymity.py DATASET_DIR REAL.csv SYNTHETIC.csv HOLDOUT.csv [ATTACK]...

Each gives a risk from 0 to 1 with its 95% interval. A leak is found where that lies above 0.
"""
import json
import os
import sys
import time
import warnings
from pathlib import Path

started = time.perf_counter()
warnings.simplefilter("ignore")

import pandas as pd
from anonymeter.evaluators import InferenceEvaluator, LinkabilityEvaluator, SinglingOutEvaluator

imported = time.perf_counter()
folder, paths, chosen = sys.argv[1], sys.argv[2:5], sys.argv[5:]
info = json.loads((Path(folder) / "info.json").read_text())
real, synthetic, holdout = (pd.read_csv(path, keep_default_na=False) for path in paths)
labels = dict.fromkeys(real.columns.difference(info["numerical"]), object)
tables = {"ori": real.astype(labels), "syn": synthetic.astype(labels), "control": holdout.astype(labels)}
names, secret, cores = list(real.columns), info["target"], len(os.sched_getaffinity(0))
attacks = {
    "singlingOut": lambda: SinglingOutEvaluator(**tables, seed=1).evaluate(),
    "linkability": lambda: LinkabilityEvaluator(**tables, aux_cols=(names[::2], names[1::2])).evaluate(cores),
    "inference": lambda: InferenceEvaluator(
        **tables, aux_cols=[name for name in names if name != secret], secret=secret
    ).evaluate(cores),
}
results = {}
for name in chosen or attacks:
    before = time.perf_counter()
    risk = attacks[name]().risk()
    results[name] = {"risk": risk.value, "interval": risk.ci, "seconds": time.perf_counter() - before}
ended = time.perf_counter()
print(json.dumps({"seconds": ended - started, "secondsWithoutImports": ended - imported, **results}))
