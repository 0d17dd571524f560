#!/usr/bin/env python3
"""Measures what umguard-run costs on a GPU, beside compute-sanitizer.

Each workload's managed form runs under umguard-run, and its cudaMalloc form runs
alone and under compute-sanitizer. A time is the median of the repeats, from the
first allocation to the last free. No real managed memory is used.
"""

import argparse
import shutil
import statistics
import sys
from pathlib import Path

import workloads
from workloads import Mode, Session, print_heading, print_row, require_success, seconds_of

WORKLOADS = ["streaming", "stencil", "cg", "bfs", "pipeline", "tiny", "objects"]
#: Their explicit forms have another structure, so the mean leaves them out.
RESTRUCTURED = {"objects"}
#: Counts of allocations, and the bytes of each.
POPULATIONS = [
    (1, 4 << 10),
    (10_000, 4 << 10),
    (10_000, 64 << 10),
    (10_000, 1 << 20),
    (1, 1 << 30),
    (100_000, 64),
]
MEGABYTE = 1 << 20


def time_workloads(
    session: Session, args: argparse.Namespace, built: dict[tuple[str, str], Path]
) -> dict[str, float]:
    """Returns the time of each explicit form."""
    print_heading("Workload", "Explicit (s)", "umguard-run (s)", "Ratio")
    baselines, ratios = {}, []
    for name in args.workloads:
        plain, checked = [], []
        for _ in range(args.repeats):
            plain.append(session.guard.run_plain([built[name, "explicit"]]))
            checked.append(session.guard.run([built[name, "unhinted"]], Mode(args.backing)))
        workloads.require_same_result(name, [require_success(o, name) for o in plain + checked])
        base, ours = (statistics.median(map(seconds_of, runs)) for runs in (plain, checked))
        print_row(name, f"{base:.3f}", f"{ours:.3f}", f"{ours / base:.2f}x")
        baselines[name] = base
        if name not in RESTRUCTURED:
            ratios.append(ours / base)
    if ratios:
        print_row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x")
    return baselines


def time_sanitizer(
    session: Session, baselines: dict[str, float], built: dict[tuple[str, str], Path]
) -> None:
    print_heading("Workload", "compute-sanitizer (s)", "Ratio")
    for name, base in baselines.items():
        if session.out_of_time():
            print_row(name, "not started before the deadline", "")
            continue
        outcome = session.guard.run_plain(["compute-sanitizer", built[name, "explicit"]])
        if outcome.status == 0:
            print_row(name, f"{seconds_of(outcome):.3f}", f"{seconds_of(outcome) / base:.1f}x")
        else:
            print_row(name, f"status {outcome.status} within {session.guard.timeout:g} s", "")


def time_launches(session: Session, mode: Mode, plain: Path, managed: Path) -> None:
    print_heading(
        "Live allocations", "cudaMalloc (µs)", "umguard-run (µs)", "Ratio",
        "Managed (MB)", "Extra host memory (MB)", "Target (MB)",
    )
    for count, size in [(10, 4 << 10)] if session.toolchain.standin else POPULATIONS:
        arguments = [str(count), str(size)]
        (base, base_kb), (ours, our_kb) = (
            map(float, require_success(outcome, "launch_cost").stdout.split())
            for outcome in (
                session.guard.run_plain([plain, *arguments]),
                session.guard.run([managed, *arguments], mode),
            )
        )
        managed_mb = count * size / MEGABYTE
        allowed_mb = managed_mb * 1.05 + 64
        print_row(
            f"{count:,} of {size:,} B", f"{base:.1f}", f"{ours:.1f}", f"{ours / base:.2f}x",
            *(f"{mb:.0f}" for mb in (managed_mb, (our_kb - base_kb) / 1024, allowed_mb)),
        )


def measure(session: Session, args: argparse.Namespace) -> bool:
    mode = Mode(args.backing)
    session.guard.prove(mode)
    if not args.no_launches:
        source = Path(__file__).with_name("launch_cost.cu")
        managed = session.toolchain.build([source], "launch_cost", ["-O2"])
        time_launches(session, mode, workloads.build_baseline(session, source), managed)
    if args.workloads:
        built = workloads.build_forms(session, args.workloads, ["explicit", "unhinted"])
        baselines = time_workloads(session, args, built)
        if not args.no_sanitizer and not args.standin and shutil.which("compute-sanitizer"):
            time_sanitizer(session, baselines, built)
        else:
            print("\ncompute-sanitizer was not run.")
    return True


def main() -> int:
    parser = workloads.make_parser(__doc__, WORKLOADS)
    parser.add_argument("--backing", default="twin")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-sanitizer", action="store_true")
    parser.add_argument("--no-launches", action="store_true", help="skip launch cost and memory")
    return workloads.run_script(parser.parse_args(), measure)


if __name__ == "__main__":
    sys.exit(main())
