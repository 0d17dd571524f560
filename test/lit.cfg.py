"""The configuration of every lit suite.

On the PATH of a test: build/bin, build/test/bin, test/utils (`exits N COMMAND`),
and LLVM's FileCheck, not, count and split-file. Folders named Inputs hold no
tests. The feature `nvcc` is present with a CUDA toolkit, `standin` when that is
CUDA 13, which the stand-in needs, and `tool` when the umguard command is built.
The feature `chromium` is present if that browser is on the PATH.
"""

import os
import shutil
from pathlib import Path

import lit.formats

source = Path(config.source_dir)
build = Path(config.build_dir)

config.name = "umguard"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu", ".cpp", ".maca", ".test"]
config.excludes = ["Inputs", "cases", "unit", "utils"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

search_path = [
    build / "bin",
    build / "test/bin",
    source / "test/utils",
    Path(config.filecheck).resolve().parent,
    Path(config.cmake).parent,
    config.environment["PATH"],
]
config.environment["PATH"] = os.pathsep.join(map(str, search_path))
# One cache for all suites, so that the CUDA headers are precompiled once.
config.environment["UMGUARD_CACHE_DIR"] = str(build / "test/cache")
for name in ("CUDA_HOME", "CUDA_PATH", "HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

if not config.nvcc.endswith("NOTFOUND"):
    config.available_features.add("nvcc")
if config.has_standin:
    config.available_features.add("standin")
if shutil.which("chromium"):
    config.available_features.add("chromium")
if config.has_tool:
    config.available_features.add("tool")

config.substitutions += [
    ("%umguard-run", str(build / "bin/umguard-run")),
    ("%umguard", str(build / "bin/umguard")),
    ("%drive", f"{config.python} {source}/test/gpu/drive.py"),
    ("%on-standin", f"--standin --build={build}"),
    ("%nvcc", config.nvcc),
    ("%cxx", config.cxx),
    ("%cc", config.cc),
    ("%python", config.python),
    ("%root", str(source)),
    ("%build", str(build)),
]
