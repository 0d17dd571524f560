"""Prints the microseconds of one launch from each library, on plain device memory."""

import statistics
import timeit

import cupy
import numpy
import torch
from numba import cuda

LAUNCHES = 1000


@cuda.jit
def step(values):
    values[cuda.threadIdx.x] += 2


def report(library, launch):
    def batch():
        for _ in range(LAUNCHES):
            launch()
        cuda.synchronize()

    print(library, statistics.median(timeit.repeat(batch, number=1, repeat=21)) / LAUNCHES * 1e6)


of_cupy = cupy.zeros(32, cupy.float32)
of_numba = cuda.to_device(numpy.zeros(32, numpy.float32))
of_torch = torch.zeros(32, device="cuda")
report("CuPy", lambda: cupy.add(of_cupy, 2, out=of_cupy))
report("Numba", lambda: step[1, 32](of_numba))
report("PyTorch", lambda: of_torch.add_(2))
