#!/usr/bin/env python3
"""Tests umguard-run on a GPU, or on the stand-in CUDA.

  drive.py test [PATH...]               labelled programs (default: test/cases)
  drive.py compare PATH [--against DIR] correct programs, on two platforms
  drive.py exec -- PROGRAM ARGS         one binary that is already built

No real managed memory reaches the GPU: see guard.py.
"""

import argparse
import re
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cases import Case, Program, describe_status, find_programs, read_program
from guard import PORTABLE_MODES, SAFE_BACKINGS, Command, Mode, RefusedError
from session import Session, add_options, run_script
from toolchain import ROOT, BuildError

#: To prove these in general, the runtime must hold on to memory or look inside it.
NEEDS_OWN_MEMORY = {"use-after-free", "gpu-access-to-pageable", "wrong-stream-access"}


@dataclass
class Run:
    case: Case
    mode: Mode
    command: Command | BuildError
    #: A program that must print the same.
    reference: Command | BuildError | None = None


def report(verdict: str, name: str, detail: str) -> str:
    print(f"{verdict}: {name}: {detail}\n", end="", flush=True)
    return verdict


def judge(session: Session, run: Run) -> str:
    name = f"{run.case.name} on {run.mode}"
    if isinstance(run.command, BuildError):
        return report("failed", name, "it does not compile")
    if session.out_of_time():
        return report("failed", name, "not started before the deadline")
    start = time.monotonic()
    try:
        outcome = session.guard.run([*run.command, *run.case.arguments], run.mode)
        problems = run.case.problems(outcome)
        if isinstance(run.reference, BuildError):
            problems.append("its original does not compile")
        elif run.reference:
            wanted = session.guard.run(run.reference, run.mode)
            if wanted.status == 0 and wanted.stdout != outcome.stdout:
                problems.append(f"printed {outcome.stdout!r}, not {wanted.stdout!r}")
    except RefusedError as error:
        return report("refused", name, str(error))
    if not problems:
        taken = f"{time.monotonic() - start:.1f} s"
        return report("passed", name, taken) if session.verbose else "passed"
    excerpt = "".join(f"\n    {line[:160]}" for line in outcome.stderr.splitlines()[:6])
    return report("failed", name, "; ".join(problems) + excerpt)


def judge_all(session: Session, runs: list[Run], skipped: int) -> bool:
    verdicts = Counter(session.map(lambda run: judge(session, run), runs))
    print(
        f"{verdicts['passed']} runs passed, {verdicts['failed']} failed, "
        f"{verdicts['refused']} refused; {skipped} programs skipped"
    )
    return verdicts["passed"] > 0 and not verdicts["failed"]


def choose(session: Session, args: argparse.Namespace) -> tuple[list[Program], int]:
    """The programs to build, and how many cannot be."""
    chosen, skipped = [], 0
    for program in find_programs(args.paths):
        program.cases = [c for c in program.cases if re.search(args.filter, c.name)]
        if program.cases and (obstacle := session.obstacle(program)):
            report("skipped", program.source.stem, obstacle)
            skipped += 1
        elif program.cases:
            chosen.append(program)
    return chosen, skipped


def backings_for(case: Case, asked: Sequence[str]) -> Sequence[str]:
    if case.platform != "limited":
        # Concurrent access needs one copy of the data, which only `mapped` has.
        return ["mapped"]
    if any(mark.rule in NEEDS_OWN_MEMORY for mark in case.expected):
        return [backing for backing in asked if backing != "native"]
    return asked


def test(session: Session, args: argparse.Namespace) -> bool:
    backings = args.backing or SAFE_BACKINGS
    for backing in backings:
        session.guard.prove(Mode(backing))
    programs, skipped = choose(session, args)
    built = session.build_all(programs)
    runs = [
        Run(case, Mode(backing, case.platform), built[program.source])
        for program in programs
        for case in program.cases
        for backing in backings_for(case, backings)
    ]
    return judge_all(session, runs, skipped)


def compare(session: Session, args: argparse.Namespace) -> bool:
    for mode in PORTABLE_MODES:
        session.guard.prove(mode)
    programs, skipped = choose(session, args)
    candidates = {p.name: p for p in args.against.rglob("*.cu")} if args.against else {}
    names = {program.source.name for program in programs} & candidates.keys()
    originals = [read_program(candidates[name]) for name in sorted(names)]
    if args.against and not originals:
        raise FileNotFoundError(f"{args.against} holds none of the originals")
    built = session.build_all(programs)
    references = {
        source.name: command
        for source, command in session.build_all(originals, "original").items()
    }
    runs = [
        Run(
            Case(program.source.stem, mode.platform),
            mode,
            built[program.source],
            references.get(program.source.name),
        )
        for program in programs
        for mode in PORTABLE_MODES
    ]
    return judge_all(session, runs, skipped)


def execute(session: Session, args: argparse.Namespace) -> bool:
    mode = Mode(args.backing, args.platform)
    outcomes = session.map(
        lambda _: session.guard.run(args.command, mode, args.option), range(args.repeat)
    )
    print(outcomes[0].stdout + outcomes[0].stderr, end="")
    endings = Counter(
        ", ".join([describe_status(o.status), *map(str, sorted(o.findings))])
        for o in outcomes
    )
    for ending, count in endings.most_common():
        print(f"{count} of {args.repeat} runs: {ending}")
    return all(outcome.status == 0 for outcome in outcomes)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    testing = commands.add_parser("test", help="run programs against their labels")
    testing.add_argument("paths", nargs="*", type=Path, default=[ROOT / "test/cases"])
    testing.add_argument("--backing", action="append", help="default: twin and mapped")
    comparing = commands.add_parser("compare", help="require clean, equal runs")
    comparing.add_argument("paths", nargs="+", type=Path)
    comparing.add_argument("--against", type=Path, help="the folder of the originals")
    for command in (testing, comparing):
        command.add_argument("--filter", default="", help="a pattern for case names")
    executing = commands.add_parser("exec", help="run a binary under the guard")
    executing.add_argument("--backing", default="twin")
    executing.add_argument("--platform", default="limited")
    executing.add_argument("--repeat", type=int, default=1)
    executing.add_argument(
        "--option", action="append", default=[], help="as in --option=--strict"
    )
    executing.add_argument("command", nargs="+")
    for command, body in ((testing, test), (comparing, compare), (executing, execute)):
        add_options(command)
        command.set_defaults(body=body)
    args = parser.parse_args()
    return run_script(args, args.body)


if __name__ == "__main__":
    sys.exit(main())
