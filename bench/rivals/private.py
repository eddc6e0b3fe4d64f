"""Synthesize with SmartNoise: private.py {aim,aim-even,mst} DATASET_DIR EPSILON DELTA SYNTHETIC.csv

It needs smartnoise-synth 1.0.5 and tmlt-private-pgm. Later releases compile their model anew in each of AIM's rounds,
which takes several times as long as these fits. Even so both methods are capped, by the constants below.

Both methods need discrete columns. The test rows stand in for public knowledge: they give the categories, and bins of
equal weight for numbers, and a number within a bin is drawn from them. `aim-even` draws it evenly between
the bin's ends instead, and so copies no test row's number.
"""
import contextlib
import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from tmlt import private_pgm

BINS = 12
# A column of so few numbers has a bin for each, which keeps a code or a count whole.
FEW_NUMBERS = 20
ROUNDS_PER_COLUMN = 3
MEGABYTES = 1
# SmartNoise asks for 1,000 in each round, which starts from the model before it, and for 2,500 or more in the last fit.
ITERATIONS = {"round": 100, "last": 1000}


class CappedInference(private_pgm.FactoredInference):  # type: ignore[misc]
    iters: int

    def estimate(self, measurements):
        # MST's queries are sparse matrices, which SciPy would transpose anew for each of thousands of gradients.
        dense = [(query.toarray() if hasattr(query, "toarray") else query, *rest) for query, *rest in measurements]
        asked = self.iters
        self.iters = ITERATIONS["round" if asked <= 1000 else "last"]
        model = super().estimate(dense)
        self.iters = asked
        return model


# SmartNoise imports Private-PGM under its first name.
private_pgm.FactoredInference = CappedInference
sys.modules["mbi"] = private_pgm
from snsynth.aim import AIMSynthesizer
from snsynth.mst import MSTSynthesizer
from snsynth.transform import LabelTransformer, TableTransformer

method, folder, epsilon, delta, output = sys.argv[1:]
info = json.loads((Path(folder) / "info.json").read_text())
real, public = (pd.read_csv(Path(folder) / f"{part}.csv.gz", dtype=str, keep_default_na=False) for part in ("train", "test"))


def bins_of(name, table):
    """Missing numbers and unlisted categories go to bin -1. A heap has a bin to itself."""
    if name not in info["numerical"]:
        return pd.Index(public[name].unique()).get_indexer(table[name])
    known, values = (pd.to_numeric(rows[name], errors="coerce") for rows in (public, table))
    shares = known.value_counts(normalize=True)
    heaps = shares.index[(shares >= 1 / BINS) | (len(shares) <= FEW_NUMBERS)].to_numpy()
    rest = known[~known.isin(heaps)].dropna()
    count = max(BINS - len(heaps), 1)
    cuts = np.quantile(rest, np.arange(1, count) / count, method="lower") if len(rest) else np.empty(0)
    edges = np.unique([*cuts, *heaps, *np.nextafter(heaps, np.inf)])
    return np.where(values.isna(), -1, np.searchsorted(edges, values, side="right"))


def draw(name, cells, count):
    """Cells for one bin, of which the public rows have `cells`."""
    known = pd.to_numeric(cells, errors="coerce").dropna()
    if method != "aim-even" or name not in info["numerical"] or known.nunique() < 2:
        return random.choice(cells, count)
    if (known % 1 == 0).all():
        return random.integers(known.min(), known.max(), count, endpoint=True)
    return random.uniform(known.min(), known.max(), count)


random = np.random.default_rng(0)
started = time.perf_counter()
public_bins = pd.DataFrame({name: bins_of(name, public) for name in real})
real_bins = pd.DataFrame({name: bins_of(name, real) for name in real})
# A bin that the public rows lack has no value to be written as, so its rows join their commonest bin.
real_bins = real_bins.apply(lambda bins: bins.where(bins.isin(public_bins[bins.name]), public_bins[bins.name].mode()[0]))
transformer = TableTransformer([LabelTransformer(nullable=False) for _ in real])
transformer.fit(public_bins)

budget = {"epsilon": float(epsilon), "delta": float(delta)}
caps = {"rounds": ROUNDS_PER_COLUMN * real.shape[1], "max_model_size": MEGABYTES}
model = MSTSynthesizer(**budget) if method == "mst" else AIMSynthesizer(**budget, **caps)
with contextlib.redirect_stdout(sys.stderr):
    model.fit(real_bins, transformer=transformer)
    drawn = model.sample(len(real))

synthetic = pd.DataFrame(index=drawn.index, columns=real.columns)
for name in real:
    for key, rows in drawn.groupby(name).groups.items():
        synthetic.loc[rows, name] = draw(name, public[name][public_bins[name] == key], len(rows))
print(json.dumps({"seconds": time.perf_counter() - started}))
synthetic.to_csv(output, index=False)
