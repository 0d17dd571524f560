#!/usr/bin/env python3
"""Compares the hints of `umguard rewrite` with hints placed by hand.

The figures come from `umguard-run --profile`, which models page migration, at the
workloads' small sizes. They are counts and not times, so the stand-in CUDA
(--standin) gives the same ones as a GPU.
"""

import argparse
import json
import sys
from pathlib import Path

import workloads
from workloads import Mode, Outcome, Session

FORMS = ["unhinted", "rewritten", "hand-hinted"]


def profile(session: Session, program: Path) -> tuple[Outcome, dict[str, int]]:
    output = program.with_name(f"{program.name}.json")
    outcome = session.guard.run(
        [program], Mode("mapped", "managed"), [f"--profile-json={output}"], {"WORKLOAD_SMALL": "1"}
    )
    workloads.require_success(outcome, program.name)
    return outcome, json.loads(output.read_text())["total"]


def demand(traffic: dict[str, int]) -> int:
    """Leaves out the rest of an allocation of which only a part was prefetched.

    The runtime cannot see what a kernel touches, and would count all of that.
    """
    return traffic["demand_bytes_upper_bound"] - traffic["demand_bytes_beside_prefetch"]


def ratio(amount: int, base: int) -> str:
    return f"{amount / base:.2f}x" if base else f"{amount} against 0"


def measure(session: Session, args: argparse.Namespace) -> bool:
    built = workloads.build_forms(session, args.workloads, FORMS)
    workloads.print_heading(
        "Workload", "On demand, unhinted (KiB)", "Left by rewrite", "Left by hand",
        "Prefetched, rewrite to hand", "Hint calls, rewrite", "Hint calls, hand",
    )
    for name in args.workloads:
        runs = session.map(lambda form: profile(session, built[name, form]), FORMS)
        workloads.require_same_result(name, [outcome for outcome, _ in runs])
        plain, ours, by_hand = (traffic for _, traffic in runs)
        workloads.print_row(
            name,
            f"{demand(plain) >> 10:,}",
            *(f"{demand(form) / demand(plain):.1%}" for form in (ours, by_hand)),
            ratio(ours["prefetch_requested_bytes"], by_hand["prefetch_requested_bytes"]),
            *(form["hint_calls"] for form in (ours, by_hand)),
        )
    return True


if __name__ == "__main__":
    arguments = workloads.make_parser(__doc__, workloads.ALL).parse_args()
    sys.exit(workloads.run_script(arguments, measure))
