#!/usr/bin/env python3
"""Measures `umguard check` beside Clang's static analyser, one process a file.

Each file goes to clang-tidy, to `check` with only the CUDA headers in its
cache, and to `check` again. Times are CPU seconds, user and system.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from timing import Run, run

ROOT = Path(__file__).resolve().parents[1]

# A finding makes `check` ask for device code, so both preambles get built.
WARM_UP = """__global__ void touch(int *p) { *p = 1; }
int main() { int *p; cudaMallocManaged(&p, 4); touch<<<1, 1>>>(p); return *p; }
"""


class Times(NamedTuple):
    tidy: float
    new: float
    unchanged: float
    has_findings: bool


def check(args: argparse.Namespace, source: Path) -> Run:
    command = [args.umguard, "check", f"--cuda-path={args.cuda}", source, "--", *args.flags.split()]
    return run(command, accepted=[0, 1])


def tidy(args: argparse.Namespace, source: Path) -> float:
    command = [args.clang_tidy, "--config={}", "--checks=-*,clang-analyzer-*", source, "--"]
    command += ["-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_87", f"--cuda-path={args.cuda}"]
    command += [f"-isystem{args.cuda}/include/cccl", "-w", *args.flags.split()]
    return run(command, accepted=[0]).seconds


def default_sources() -> list[Path]:
    """The labelled cases that clang-tidy can parse."""
    cases = sorted((ROOT / "test/cases").rglob("*.cu"))
    return [path for path in cases if "mc_runtime.h" not in path.read_text()]


def measure(args: argparse.Namespace, source: Path) -> Times:
    new = check(args, source)
    return Times(tidy(args, source), new.seconds, check(args, source).seconds, new.status == 1)


def report(rows: Sequence[Times], warm_up: float) -> None:
    print(f"Precompiling the CUDA headers took {warm_up:.2f} s, once.\n")
    print("| Files | clang-tidy, a file | `check`, a new file | `check`, unchanged |")
    print("|---|---|---|---|")
    for title, group in {
        "in all": rows,
        "without findings": [row for row in rows if not row.has_findings],
        "with findings": [row for row in rows if row.has_findings],
    }.items():
        if not group:
            continue
        baseline = sum(row.tidy for row in group)
        print(
            f"| {len(group)} {title} | {baseline / len(group):.2f} s "
            f"| {sum(row.new for row in group) / baseline:.2f}x "
            f"| {sum(row.unchanged for row in group) / baseline:.2f}x |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="default: test/cases")
    parser.add_argument("--umguard", type=Path, default=ROOT / "build/bin/umguard")
    parser.add_argument("--clang-tidy", default="clang-tidy-22")
    parser.add_argument("--cuda", default="/usr/local/cuda")
    parser.add_argument("--flags", default="-std=c++17", help="for both tools")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth file")
    parser.add_argument("--verbose", action="store_true", help="print each file's times")
    args = parser.parse_args()
    if not shutil.which(args.clang_tidy):
        parser.error(f"{args.clang_tidy} is not installed")

    with tempfile.TemporaryDirectory() as folder:
        os.environ["UMGUARD_CACHE_DIR"] = f"{folder}/cache"
        first = Path(folder, "first.cu")
        first.write_text(WARM_UP)
        warm_up = check(args, first).seconds
        rows = []
        for source in (args.sources or default_sources())[:: args.every]:
            rows.append(measure(args, source))
            if args.verbose:
                print(source.name, *(f"{time:.3f}" for time in rows[-1][:3]), file=sys.stderr)
    report(rows, warm_up)


if __name__ == "__main__":
    main()
