"""What the programs in this folder share. Usage: PROGRAM canary|fault|fixed"""

import ctypes
import sys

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
