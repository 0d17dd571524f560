#!/usr/bin/env python3
"""Measures `umguard check` on one program, beside Clang's parse of its host side.

The flags have to suit both. Times are CPU seconds, user and system.
"""

import argparse
import os
import tempfile
from pathlib import Path

from timing import run

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--umguard", type=Path, default=ROOT / "build/bin/umguard")
    parser.add_argument("--clang", default="clang++-22")
    parser.add_argument("--cuda", default="/usr/local/cuda")
    parser.add_argument("--flags", default="-std=c++17", help="for both tools")
    args = parser.parse_args()
    flags = ["-x", "cuda", *args.flags.split()]

    clang = [args.clang, "-fsyntax-only", "--cuda-host-only", f"--cuda-path={args.cuda}", "-w"]
    clang += [f"-isystem{args.cuda}/include/cccl", *flags]
    parse = sum(run([*clang, source], accepted=[0]).seconds for source in args.sources)

    check = [args.umguard, "check", "--no-fixes", f"--cuda-path={args.cuda}", *args.sources]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["UMGUARD_CACHE_DIR"] = cache
        cold, unchanged = (run([*check, "--", *flags], accepted=[0, 1]) for _ in range(2))
    print("| Files | Clang (s) | Nothing cached | Nothing changed | Peak memory (MB) |")
    print("|---|---|---|---|---|")
    print(
        f"| {len(args.sources)} | {parse:.1f} | {cold.seconds / parse:.2f}x "
        f"| {unchanged.seconds / parse:.3f}x | {cold.megabytes} |"
    )


if __name__ == "__main__":
    main()
