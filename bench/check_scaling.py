#!/usr/bin/env python3
"""Measures `umguard check` on generated programs of growing length.

Each program ends with one fault, which `check` must find with nothing left
unanalysed. The CUDA headers are precompiled first; nothing else is cached.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def measure(umguard: Path, lines: int, seed: int, folder: Path) -> tuple[int, float, int]:
    """The true length, the CPU seconds and the peak megabytes."""
    generator = [sys.executable, str(ROOT / "test/random/generate.py")]
    text = subprocess.check_output([*generator, str(seed), f"--lines={lines}"], text=True)
    source, output = folder / f"lines{lines}.cu", folder / "report.json"
    source.write_text(text)
    with output.open("w") as report:
        process = subprocess.Popen(
            [umguard, "check", "--format=json", source],
            stdout=report,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "UMGUARD_CACHE_DIR": str(folder / "cache")},
        )
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != 1:
        sys.exit(f"{lines} lines: check exits {os.waitstatus_to_exitcode(status)}, not 1")
    result = json.loads(output.read_text())
    labelled = [n for n, line in enumerate(text.splitlines(), 1) if "// expect:" in line]
    reported = [finding["line"] for finding in result["findings"]]
    if reported != labelled or result["incomplete"]:
        gaps = result["incomplete"][:1]
        sys.exit(f"{lines} lines: reported {reported[:9]}, not {labelled}; gaps: {gaps}")
    return text.count("\n"), usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--umguard", type=Path, default=ROOT / "build/bin/umguard")
    parser.add_argument("--lines", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(args.umguard, 1, args.seed, Path(folder))
        rows = [measure(args.umguard, lines, args.seed, Path(folder)) for lines in args.lines]
    print("| Lines | CPU time (s) | Ratio | Peak memory (MB) |\n| --- | --- | --- | --- |")
    for lines, seconds, megabytes in rows:
        print(f"| {lines:,} | {seconds:.2f} | {seconds / rows[0][1]:.1f}x | {megabytes} |")


if __name__ == "__main__":
    main()
