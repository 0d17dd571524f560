import cupy
import numpy

import common

common.prove(cupy.cuda.runtime.deviceGetAttribute(common.CONCURRENT_MANAGED_ACCESS, 0))


def main():
    memory = cupy.cuda.malloc_managed(128)  # allocation
    on_device = cupy.ndarray(32, cupy.float32, memory)
    on_host = numpy.ctypeslib.as_array((common.ctypes.c_float * 32).from_address(memory.ptr))
    on_host[:] = 1
    on_device += 2  # launch: cupy_add
    if common.MODE == "fixed":
        cupy.cuda.runtime.deviceSynchronize()
    assert on_host.sum() == 96  # access


main()
