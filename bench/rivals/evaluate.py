"""Time SDMetrics' quality report (Shape and Trend): evaluate.py DATASET_DIR REAL.csv SYNTHETIC.csv"""
import json
import sys
import time
import warnings
from pathlib import Path

started = time.perf_counter()
warnings.simplefilter("ignore")

import pandas as pd
from sdmetrics.reports.single_table import QualityReport

imported = time.perf_counter()
folder, *paths = sys.argv[1:]
info = json.loads((Path(folder) / "info.json").read_text())
real, synthetic = (pd.read_csv(path, keep_default_na=False) for path in paths)
metadata = {"columns": {name: {"sdtype": kind} for kind in ("numerical", "categorical") for name in info[kind]}}
report = QualityReport()
report.generate(real, synthetic, metadata, verbose=False)
ended = time.perf_counter()
shapes = report.get_properties().set_index("Property")["Score"]["Column Shapes"]
times = {"seconds": ended - started, "secondsWithoutImports": ended - imported}
print(json.dumps({**times, "shapeError": 100 * (1 - shapes)}))
