#!/usr/bin/env python3
"""Measures `umguard check` on generated applications of growing size.

Each ends with one fault, which `check` must report or list as undecided, with no
other finding. The CUDA headers are precompiled first; nothing else is cached.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from application import write_application

ROOT = Path(__file__).resolve().parents[1]


def measure(
    umguard: Path, lines: int, seed: int, folder: Path
) -> tuple[int, float, int, int, str]:
    """The true length, the CPU seconds, the peak megabytes, the gaps and the verdict."""
    sources, output = folder / f"lines{lines}", folder / "report.json"
    write_application(sources, lines, seed)
    with output.open("w") as report:
        process = subprocess.Popen(
            [umguard, "check", "--format=json", "--no-fixes", sources],
            stdout=report,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "UMGUARD_CACHE_DIR": str(folder / "cache")},
        )
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{lines} lines: check exits {os.waitstatus_to_exitcode(status)}")
    result = json.loads(output.read_text())
    text = (sources / "main.cu").read_text().splitlines()
    labelled = [("main.cu", n) for n, line in enumerate(text, 1) if "// expect:" in line]
    reported = [(Path(found["file"]).name, found["line"]) for found in result["findings"]]
    undecided = [(Path(gap["file"]).name, gap["line"]) for gap in result["incomplete"]]
    if reported != labelled and (reported or labelled[0] not in undecided):
        sys.exit(f"{lines} lines: reported {reported[:9]}, not {labelled}")
    length = sum(source.read_text().count("\n") for source in sources.iterdir())
    seconds = usage.ru_utime + usage.ru_stime
    verdict = "Reported" if reported else "Undecided"
    return length, seconds, usage.ru_maxrss >> 10, len(undecided), verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--umguard", type=Path, default=ROOT / "build/bin/umguard")
    parser.add_argument("--lines", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(args.umguard, 1, args.seed, Path(folder))
        rows = [measure(args.umguard, lines, args.seed, Path(folder)) for lines in args.lines]
    print("| Lines | CPU time (s) | Ratio | Peak memory (MB) | Gaps | The fault |")
    print("|---|---|---|---|---|---|")
    for lines, seconds, megabytes, gaps, verdict in rows:
        ratio = seconds / rows[0][1]
        print(f"| {lines:,} | {seconds:.1f} | {ratio:.1f}x | {megabytes} | {gaps} | {verdict} |")


if __name__ == "__main__":
    main()
