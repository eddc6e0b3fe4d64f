"""What the rival generators share. Import it first, as NumPy and PyTorch count their threads when they load."""
import os
import time
import warnings
from types import SimpleNamespace

os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")
warnings.simplefilter("ignore")


def timed(work):
    """The result, and the CPU seconds that it took."""
    started = time.process_time()
    return work(), time.process_time() - started


def tabular_argn(seed, cap, **keys):
    """A model with its defaults, which stops training after `cap` CPU seconds and keeps its best weights."""
    from mostlyai.engine import TabularARGN
    from mostlyai.engine._tabular import training

    # Its time limit reads the wall clock, which would give it less on a busy machine.
    training.time = SimpleNamespace(time=time.process_time)
    return TabularARGN(random_state=seed, max_training_time=cap / 60, verbose=1, **keys)
