#!/usr/bin/env python3
"""Measures what umguard-run adds to a launch from CuPy, Numba and PyTorch.

The arrays are plain device memory on both sides, so no managed memory is used.
"""

import argparse
import statistics
import sys
from pathlib import Path

import workloads
from workloads import Mode, Session, print_heading, print_row, require_success

# The guard resolves links, and only this tells Python of its virtual environment.
ENVIRONMENT = {"PYTHONPATH": ":".join(sys.path[1:])}


def measure(session: Session, args: argparse.Namespace) -> bool:
    command: list[str | Path] = [sys.executable, workloads.ROOT / "test/gpu/python/launches.py"]
    times: dict[str, tuple[list[float], list[float]]] = {}
    for _ in range(args.repeats):
        plain = session.guard.run_plain(command)
        checked = session.guard.run(command, Mode("twin"), env=ENVIRONMENT)
        for side, outcome in enumerate((plain, checked)):
            for line in require_success(outcome, "launches.py").stdout.splitlines():
                library, time = line.split()
                times.setdefault(library, ([], []))[side].append(float(time))
    print_heading("Library", "Alone (µs)", "umguard-run (µs)", "Ratio")
    for library, sides in times.items():
        base, ours = (statistics.median(side) for side in sides)
        print_row(library, f"{base:.1f}", f"{ours:.1f}", f"{ours / base:.2f}x")
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    workloads.add_options(parser)
    sys.exit(workloads.run_script(parser.parse_args(), measure))
