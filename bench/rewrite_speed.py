#!/usr/bin/env python3
"""Measures what fixes and rewriting cost, beside a check that suggests no fixes.

Times are CPU seconds of one process a file. No command finds the file in the cache.
The CUDA headers are precompiled beforehand, unless you pass --empty-cache.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from check_speed import ROOT, WARM_UP

COMMANDS = (["check", "--no-fixes"], ["check"], ["rewrite"])
FINDINGS = 2000


class Cost(NamedTuple):
    seconds: float
    kilobytes: int


def run(args: argparse.Namespace, command: list[str], source: Path, work: Path) -> Cost:
    with tempfile.TemporaryDirectory(dir=work) as folder:
        cache = Path(folder if args.empty_cache else work, "cache")
        process = subprocess.Popen(
            [args.umguard, *command, shutil.copy(source, folder)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "UMGUARD_CACHE_DIR": str(cache)},
        )
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"umguard {' '.join(command)} failed on {source}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def write_many_findings(path: Path) -> Path:
    """Each launch lacks its wait, so each finding needs a fix of its own."""
    steps = "".join(f"  bump<<<1, 32>>>(p);\n  sum += p[{n}];\n" for n in range(FINDINGS))
    path.write_text(
        "__global__ void bump(int *p) { ++p[threadIdx.x]; }\n"
        "int main() {\n  int *p, sum = 0;\n  cudaMallocManaged(&p, 1 << 20);\n"
        f"{steps}  return sum;\n}}\n"
    )
    return path


def report(title: str, rows: list[list[Cost]]) -> None:
    ratios = (
        [fixes.seconds / plain.seconds for plain, fixes, _ in rows],
        [edits.seconds / fixes.seconds for _, fixes, edits in rows],
        [edits.kilobytes / fixes.kilobytes for _, fixes, edits in rows],
    )
    seconds = statistics.median(plain.seconds for plain, _, _ in rows)
    cells = " | ".join(f"{statistics.median(column):.2f}x" for column in ratios)
    print(f"| {title} | {seconds:.2f} s | {cells} |", flush=True)


def main(work: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--umguard", type=Path, default=ROOT / "build/bin/umguard")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth case")
    parser.add_argument("--empty-cache", action="store_true")
    args = parser.parse_args()

    (work / "first.cu").write_text(WARM_UP)
    run(args, ["rewrite"], work / "first.cu", work)
    faulty = sorted((ROOT / "test/cases/reports").glob("*.bad.cu"))
    cases = [path for path in faulty if "// flags:" not in path.read_text()][:: args.every]
    print("| Input | `check --no-fixes` | `check`, to that | `rewrite`, to `check` | Its memory |")
    print("|---|---|---|---|---|")
    for title, sources in {
        f"{len(cases)} faulty cases, median": cases,
        "`layered_calls`": [ROOT / "test/accuracy/Inputs/applications/layered_calls.bad.cu"],
        f"{FINDINGS:,} findings": [write_many_findings(work / "many.cu")],
    }.items():
        rows = [[run(args, command, one, work) for command in COMMANDS] for one in sources]
        report(title, rows)
        if len(rows) > 1:
            worst = max(rows, key=lambda row: row[2].seconds / row[1].seconds)
            report("The one of them that is slowest to rewrite", [worst])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
