import { execFileSync } from 'node:child_process';
import { fitBoosted } from '../src/evaluate/learning/boosted.js';
import { inputsOf, type LabelledData, takeLabelled } from '../src/evaluate/learning/labelled-data.js';
import { macroAuc } from '../src/evaluate/learning/scoring.js';
import { readTable } from '../src/io/read.js';
import { indices, rowsWhere } from '../src/math/arrays.js';
import type { Feature } from '../src/schema/feature.js';
import { Table } from '../src/table/table.js';
import { logistic, probabilities } from '../src/trees/objectives.js';
import { type BenchOptions, type DataSetInfo, dataSet, printTable, timed } from './support.js';

const CLASSIFICATION_TABLES = ['adult', 'default', 'shoppers', 'magic', 'diabetes'];
const ROUNDS = 500;

/** The same settings and the same rows for early stopping, on one thread, since ours has one. */
const XGBOOST = `
import json, sys, time, pandas as pd, xgboost as xgb
from sklearn.metrics import roc_auc_score
info = json.loads(sys.argv[3])
train, test = (pd.read_csv(path, dtype=dict.fromkeys(info["categorical"], str), keep_default_na=False) for path in sys.argv[1:3])
rows = pd.concat([train, test], ignore_index=True).astype(dict.fromkeys(info["categorical"], "category"))
labels, n = rows.pop(info["target"]).cat.codes, len(train)
started = time.perf_counter()
fit, held, scored = (xgb.DMatrix(rows[part], labels[part], enable_categorical=True, nthread=1) for part in
    ((rows.index < n) & (rows.index % 10 > 0), (rows.index < n) & (rows.index % 10 == 0), rows.index >= n))
model = xgb.train({"objective": "binary:logistic", "eta": 0.1, "max_depth": 6, "nthread": 1}, fit, ${ROUNDS},
    evals=[(held, "held")], early_stopping_rounds=20, verbose_eval=False)
scores = model.predict(scored, iteration_range=(0, model.best_iteration + 1))
print(json.dumps({"seconds": time.perf_counter() - started, "auc": roc_auc_score(labels[n:], scores)}))
`;

/** Our boosted trees against XGBoost: test AUC, which should be within 0.005, and the time to fit and predict. */
export async function run({ data, python, tables = CLASSIFICATION_TABLES }: BenchOptions): Promise<void> {
  const rows = [];
  for (const name of tables) {
    const { train, test, info } = dataSet(data, name);
    const parts = [await readTable(train), await readTable(test)];
    const labelled = lessonOf(Table.concat(parts), info);
    const size = parts[0].rowCount;
    const where = (holds: (row: number) => boolean) =>
      takeLabelled(labelled, rowsWhere(labelled.targets.length, holds));
    const scored = where((row) => row >= size);
    const split = [where((row) => row < size && row % 10 > 0), where((row) => row < size && row % 10 === 0)] as const;
    const ours = await timed(async () => (await fitBoosted(logistic, split, ROUNDS, {})).model(scored));
    const auc = macroAuc(probabilities(ours.result), scored.targets).value;
    const theirs = JSON.parse(
      execFileSync(python, ['-c', XGBOOST, train, test, JSON.stringify(info)], { encoding: 'utf8' }),
    );
    rows.push({
      table: name,
      AUC: auc.toFixed(4),
      'XGBoost AUC': theirs.auc.toFixed(4),
      'within 0.005': auc >= theirs.auc - 0.005,
      seconds: ours.seconds,
      'XGBoost seconds': theirs.seconds,
    });
  }
  printTable(rows);
}

function lessonOf(table: Table, { numerical, target }: DataSetInfo): LabelledData {
  const side = table.names.map((name): Feature => {
    const cells = table.cells(name).map(String);
    if (numerical.includes(name))
      return { kind: 'number', name, values: Float64Array.from(cells, Number), precision: {} };
    const labels = [...new Set(cells)];
    const codes = new Map(labels.map((label, code) => [label, code]));
    return { kind: 'category', name, labels, codes: Int32Array.from(cells, (cell) => codes.get(cell) ?? -1) };
  });
  const inputs = inputsOf(side, indices(table.rowCount));
  const [{ values: targets }] = inputs.splice(table.names.indexOf(target), 1);
  return { inputs, targets };
}
