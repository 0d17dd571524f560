import numpy
from cuda.bindings import driver
from numba import cuda

import common


@cuda.jit
def step(values):
    values[cuda.threadIdx.x] += 2


common.prove(
    cuda.get_current_device().CONCURRENT_MANAGED_ACCESS,
    int(driver.cuGetProcAddress(b"cuMemAllocManaged", 6000, 0)[1]),
)


def main():
    values = cuda.managed_array(32, numpy.float32)  # allocation
    values[:] = 1
    step[1, 32](cuda.as_cuda_array(values))  # launch: 'step'
    if common.MODE == "fixed":
        cuda.synchronize()
    assert values.sum() == 96  # access


main()
