"""Time one PyTorch training step of a ReLU perceptron with fused AdamW: step.py THREADS BATCH STEPS WIDTH..."""
import json
import sys
import time
from itertools import pairwise

import torch

WARM_UP = 20

threads, batch, steps, *widths = map(int, sys.argv[1:])
torch.set_num_threads(threads)
layers = [part for sizes in pairwise(widths) for part in (torch.nn.Linear(*sizes), torch.nn.ReLU())]
network = torch.nn.Sequential(*layers[:-1])
optimiser = torch.optim.AdamW(network.parameters(), 1e-3, fused=True)
x, y = torch.randn(batch, widths[0]), torch.randn(batch, widths[-1])

times = []
for _ in range(WARM_UP + steps):
    started = time.perf_counter()
    optimiser.zero_grad()
    torch.nn.functional.mse_loss(network(x), y).backward()
    optimiser.step()
    times.append(time.perf_counter() - started)
print(json.dumps({"milliseconds": 1000 * sum(times[WARM_UP:]) / steps}))
