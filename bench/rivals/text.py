"""Fit and sample a table with one column of free text on one thread: text.py DATASET_DIR COLUMN OUTPUT.csv SEED CAP ROWS

The text comes from the default language model of mostlyai-engine, an LSTM trained from scratch with the row's other
columns as context. It writes for real training rows, so it loses nothing to a model of those columns.
Prints CPU seconds, without imports. After CAP of them the model stops training and keeps its best weights.

Its sampler reads every text from the start again for each new token, so it is timed on a few texts. The ROWS texts that
are written come from the same weights with the LSTM's state kept, which changes no probability.
"""
import json
import os
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

os.environ.update(
    OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1",
    TOKENIZERS_PARALLELISM="false", HF_HUB_OFFLINE="1")
warnings.simplefilter("ignore")

import pandas as pd
import torch
from mostlyai.engine import LanguageModel
from mostlyai.engine._language import training
from mostlyai.engine._language.lstm import LSTMFromScratchLMHeadModel
from transformers.modeling_outputs import CausalLMOutput

folder, column, output = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
seed, cap, rows = map(int, sys.argv[4:])
KEY = "row"
TIMED_ROWS = 64


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def forward_with_state(self, input_ids, attention_mask, **_):
    lengths = attention_mask.sum(dim=1)
    before, state = getattr(self, "kept", (lengths, None))
    if torch.equal(before + 1, lengths):
        _, state = self.lstm(self.embedding(input_ids.gather(1, before[:, None])), state)
    else:
        _, state = self.lstm(torch.nn.utils.rnn.pack_padded_sequence(self.embedding(input_ids), lengths, True, False))
    self.kept = lengths, state
    return CausalLMOutput(logits=self.lm_head(state[0][-1])[:, None])


# Its time limit reads the wall clock, which would give it less on a busy machine.
training.time = SimpleNamespace(time=time.process_time)
result, sys.stdout = sys.stdout, sys.stderr
real = pd.read_csv(folder / "train.csv.gz", keep_default_na=False).rename_axis(KEY).reset_index()
context = real.drop(columns=column)
model = LanguageModel(
    tgt_encoding_types={column: "LANGUAGE_TEXT"}, tgt_context_key=KEY, ctx_data=context, ctx_primary_key=KEY,
    max_training_time=cap / 60, random_state=seed, verbose=1, workspace_dir=output.with_suffix(""))
_, fit_seconds = timed(lambda: model.fit(real[[KEY, column]]))
print(f"Fitted in {fit_seconds:.1f} CPU seconds", flush=True)
_, sample_seconds = timed(lambda: model.sample(ctx_data=context.sample(TIMED_ROWS, random_state=seed)))
LSTMFromScratchLMHeadModel.forward = forward_with_state
given = context.sample(rows, random_state=seed)
texts = model.sample(ctx_data=given)
given.merge(texts.astype({KEY: int}), on=KEY).drop(columns=KEY).to_csv(output, index=False)
print(json.dumps({"fit CPU s": fit_seconds, "texts per CPU s": TIMED_ROWS / sample_seconds}), file=result)
