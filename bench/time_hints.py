#!/usr/bin/env python3
"""Times each workload on your own GPU in four forms.

The forms are unhinted, rewritten by `umguard rewrite`, hinted by hand, and with
cudaMalloc and copies. They run without umguard's runtime, on real managed
memory (under 300 MB), so do not use a card that others share.
"""

import argparse
import statistics
import sys

import workloads
from workloads import Session

FORMS = ["unhinted", "rewritten", "hand-hinted", "explicit"]


def measure(session: Session, args: argparse.Namespace) -> bool:
    session.guard.env.pop("STANDIN_FORBID_MANAGED", None)
    built = workloads.build_forms(session, args.workloads, FORMS)
    workloads.print_heading("Workload", *(f"{form} (s)" for form in FORMS), "Speed-up of rewrite")
    for name in args.workloads:
        runs: dict[str, list[workloads.Outcome]] = {form: [] for form in FORMS}
        for form in FORMS * args.repeats:
            outcome = session.guard.run_plain([built[name, form]])
            runs[form].append(workloads.require_success(outcome, f"{name} ({form})"))
        workloads.require_same_result(name, sum(runs.values(), []))
        times = [statistics.median(map(workloads.seconds_of, runs[form])) for form in FORMS]
        workloads.print_row(name, *(f"{t:.3f}" for t in times), f"{times[0] / times[1]:.2f}x")
    return True


def main() -> int:
    parser = workloads.make_parser(__doc__, workloads.ALL)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--real-managed-memory",
        action="store_true",
        required=True,
        help="confirm that this GPU may be given real managed memory",
    )
    return workloads.run_script(parser.parse_args(), measure)


if __name__ == "__main__":
    sys.exit(main())
