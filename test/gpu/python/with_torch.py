import ctypes
from types import SimpleNamespace

import torch

import common

# PyTorch has no managed tensors, so programs wrap memory from its own cudart.
torch.cuda.init()
cudart = ctypes.CDLL(f"libcudart.so.{torch.version.cuda.split('.')[0]}")
concurrent, allocator = ctypes.c_int(-1), ctypes.c_void_p()
cudart.cudaDeviceGetAttribute(ctypes.byref(concurrent), common.CONCURRENT_MANAGED_ACCESS, 0)
cudart.cudaGetDriverEntryPointByVersion(
    b"cuMemAllocManaged", ctypes.byref(allocator), 6000, ctypes.c_uint64(0), None
)
common.prove(concurrent.value, allocator.value or 0)


def main():
    pointer = ctypes.c_void_p()
    cudart.cudaMallocManaged(ctypes.byref(pointer), ctypes.c_size_t(128), 1)  # allocation
    layout = {"shape": (32,), "typestr": "<f4", "data": (pointer.value, False), "version": 2}
    on_device = torch.as_tensor(SimpleNamespace(__cuda_array_interface__=layout), device="cuda")
    on_host = torch.frombuffer((ctypes.c_float * 32).from_address(pointer.value), dtype=torch.float)
    on_host.fill_(1)
    on_device.add_(2)  # launch: elementwise_kernel
    if common.MODE == "fixed":
        torch.cuda.synchronize()
    assert on_host.sum() == 96  # access


main()
