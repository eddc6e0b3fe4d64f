"""Time the Python CTGAN or TVAE (conda-forge's `ctgan`), with its own defaults, on one data set.

    ctgan.py {ctgan,tvae} DATASET_DIR SYNTHETIC.csv [--epochs N] [--threads N] [--seed N]

Writes as many rows as the training table has, and prints one JSON object.
"""
import argparse
import json
import sys
import time
from pathlib import Path

# This file has the library's name, so its folder must not be searched for imports.
sys.path = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]

import pandas as pd
import torch
from ctgan import CTGAN, TVAE

MODELS = {"ctgan": CTGAN, "tvae": TVAE}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--epochs", type=int, default=300)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    categorical = json.loads((options.folder / "info.json").read_text())["categorical"]
    real = pd.read_csv(options.folder / "train.csv.gz", dtype=dict.fromkeys(categorical, object), keep_default_na=False)
    model = MODELS[options.model](epochs=options.epochs)
    model.set_random_state(options.seed)

    started = time.perf_counter()
    model.fit(real, categorical)
    fitted = time.perf_counter()
    synthetic = model.sample(len(real))
    sampled = time.perf_counter()
    synthetic.to_csv(options.output, index=False)
    print(json.dumps({"fitSeconds": fitted - started, "rowsPerSecond": len(real) / (sampled - fitted)}))


if __name__ == "__main__":
    main()
