"""Fit and sample a parent and its child table on one thread: related.py {argn,hma} DATASET_DIR OUTPUT_DIR SEED CAP

`argn` is TabularARGN from mostlyai-engine: a flat model of the parent, and a sequential one with the parent as context.
`hma` is SDV's HMASynthesizer. Both are told the keys and the column types in info.json, and keep their defaults.
Prints CPU seconds, without imports. After CAP of them a TabularARGN model stops training and keeps its best weights;
HMA has no partial result, so it fails.
"""
import json
import signal
import sys
from pathlib import Path

from support import tabular_argn, timed

# isort: split
import numpy as np
import pandas as pd

method, folder, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
seed, cap = map(int, sys.argv[4:])
info = json.loads((folder / "info.json").read_text())
about, parent = info["tables"], info["subject"]
(child,) = about.keys() - {parent}
key, link = about[parent]["key"], about[child]["owner"]
SDTYPES = {"numerical": "numerical", "categorical": "categorical", "dates": "datetime"}


def read(name):
    """Only the keys and the columns that the judge scores."""
    columns = {key, link}.union(*(about[name].get(kind, []) for kind in SDTYPES))
    return pd.read_csv(
        folder / "train" / f"{name}.csv.gz", usecols=columns.__contains__, parse_dates=about[name].get("dates", []),
        dtype=dict.fromkeys(about[name].get("categorical", []), object), keep_default_na=False, na_values=[""])


def argn(real):
    flat = tabular_argn(seed, cap, tgt_primary_key=key)
    sequential = tabular_argn(seed, cap, tgt_context_key=link, ctx_primary_key=key, ctx_data=real[parent])

    def sample():
        parents = flat.sample(len(real[parent]))
        # The rows' order is lost in the result's unstable sort by key, so they are read as they were generated.
        sequential.sample(ctx_data=parents)
        return {parent: parents, child: pd.read_parquet(Path(sequential.workspace_path_) / "SyntheticData")}

    return lambda: (flat.fit(real[parent]), sequential.fit(real[child])), sample


def hma(real):
    from sdv.metadata import Metadata
    from sdv.multi_table import HMASynthesizer

    tables = {
        name: {"columns": {c: {"sdtype": sdtype} for kind, sdtype in SDTYPES.items() for c in about[name].get(kind, [])}}
        for name in real}
    tables[parent]["columns"][key] = tables[child]["columns"][link] = {"sdtype": "id"}
    tables[parent]["primary_key"] = key
    metadata = Metadata.load_from_dict({"tables": tables})
    metadata.add_relationship(parent, child, key, link)
    np.random.seed(seed)
    model = HMASynthesizer(metadata)

    def fit():
        signal.setitimer(signal.ITIMER_PROF, cap)
        model.fit(real)
        signal.setitimer(signal.ITIMER_PROF, 0)

    return fit, lambda: model.sample(len(real[parent]), parent)


result, sys.stdout = sys.stdout, sys.stderr
fit, sample = {"argn": argn, "hma": hma}[method]({name: read(name) for name in about})
_, fit_seconds = timed(fit)
print(f"Fitted in {fit_seconds:.1f} CPU seconds", flush=True)
synthetic, sample_seconds = timed(sample)
output.mkdir(parents=True, exist_ok=True)
for name, table in synthetic.items():
    table.to_csv(output / f"{name}.csv", index=False)
print(json.dumps({"fit CPU s": fit_seconds, "sample CPU s": sample_seconds}), file=result)
