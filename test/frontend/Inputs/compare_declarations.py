"""Prints a C file that compiles with the toolkit if the fallback headers are right."""

import re
import sys
from pathlib import Path

fallback = Path(sys.argv[1], "fallback")
libraries = ["cuda.h", "cuda_runtime.h", "cublas_v2.h", "cufft.h", "curand.h"]
for name in libraries:
    print(f"#include <{name}>")

constants = 0
for name in [*libraries, "umguard/fallback/types.h", "umguard/fallback/texture_objects.h"]:
    text = (fallback / name).read_text()
    pairs = re.findall(r"\b(cu\w+|CU\w+) = (\w+)", text)
    pairs += re.findall(r"^#define ((?:cuda|CU_|CUFFT_)\w+) (\(?-?\d+\)?)$", text, re.M)
    for constant, value in pairs:
        print(f'_Static_assert({constant} == {value}, "{constant}");')
    constants += len(pairs)
assert constants > 200

for name in ["calls.h", "hint_calls.h", "driver_calls.h"]:
    print(f'#include "{fallback}/umguard/fallback/{name}"')
for name in libraries[2:]:
    print((fallback / name).read_text().split("#ifdef __cplusplus", 1)[1].split("#endif", 1)[1])
