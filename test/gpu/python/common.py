"""What the programs in this folder share. Usage: PROGRAM canary|fault|fixed|time"""

import ctypes
import sys
import time

MODE = sys.argv[1]
CONCURRENT_MANAGED_ACCESS = 89


def prove(concurrent, allocator=None):
    """Ends the program unless the library's own calls pass the runtime.

    `concurrent` is the device attribute as the library sees it, and `allocator`
    the address that it finds for cuMemAllocManaged, where it can say.
    """
    process = ctypes.CDLL(None)
    process.umguard_backing.restype = ctypes.c_char_p
    own = ctypes.cast(process.cuMemAllocManaged, ctypes.c_void_p).value
    if concurrent != 0 or process.umguard_backing() not in (b"twin", b"mapped"):
        sys.exit("the library does not see the limited platform")
    if allocator not in (None, own):
        sys.exit("the library finds the driver's cuMemAllocManaged")
    if MODE == "canary":
        print("interposed")
        sys.exit()


def time_launches(launch, wait):
    """Prints the microseconds of one launch, on plain device memory, and exits."""
    batches = []
    for _ in range(21):
        start = time.perf_counter()
        for _ in range(500):
            launch()
        batches.append((time.perf_counter() - start) / 500 * 1e6)
        wait()
    print(sorted(batches)[10])
    sys.exit()
