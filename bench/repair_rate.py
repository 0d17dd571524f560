#!/usr/bin/env python3
"""Rewrites labelled cases, and counts the repairs and the broken promises.

A case is a program as test/accuracy/score.py reads it. It counts if `check` finds its
host-access-while-gpu-active or unguarded-hint. It is repaired if a repair pass edits it,
and `check` then has no finding and no more gaps than before.
For every case, a second rewrite must change nothing,
each violation that is left must have a reason, and with --nvcc the output must compile.
The status is 1 if a case breaks one of these promises.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "test/accuracy"))
from score import Program  # noqa: E402

REPAIRABLE = {"host-access-while-gpu-active", "unguarded-hint"}
REPAIR = re.compile(r"(?m): edit: .* \[(attach|sync|pin|guard)\]$")


@dataclass
class Outcome:
    case: Path
    #: The rule that it breaks, if `check` finds that and `rewrite` should repair it.
    rule: str | None
    changed: bool = False
    clean: bool = False
    problems: list[str] = field(default_factory=list)


def run(work: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=work, capture_output=True, text=True, check=False)


def expects_repair(case: Program) -> bool:
    return any(label.rule in REPAIRABLE for label in case.labels)


def copy_into(work: Path, case: Program) -> list[str]:
    """Returns the arguments that name the copy."""
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    if (case.path / "COMMAND").is_file():
        return case.set_up(work)
    if case.path.is_dir():
        shutil.copytree(case.path, work, dirs_exist_ok=True)
        return Program(work).set_up(work)
    return Program(Path(shutil.copy(case.path, work))).set_up(work)


def compile_errors(nvcc: str, work: Path, case: Program) -> list[str]:
    flags = ["-std=c++17", *shlex.split(case.settings["flags"])]
    # nvcc takes the host compiler's flags only through -Xcompiler.
    own = [
        f"-Xcompiler={flag}" if flag.startswith("-f") and last != "-Xcompiler" else flag
        for last, flag in zip(["", *flags], flags)
    ]
    builds = [
        run(work, nvcc, "-c", *own, "-I", work, source, "-o", "case.o")
        for source in sorted(work.iterdir())
        if source.suffix in (".cu", ".cpp")
    ]
    return [f"nvcc rejects it: {built.stderr}" for built in builds if built.returncode]


def try_case(case: Program, args: argparse.Namespace) -> Outcome:
    work = args.keep.resolve() / case.path.parent.name / case.path.name.removesuffix(".cu")
    inputs = ["-j1", "--config=none", *copy_into(work, case)]
    passes = [f"--passes={args.passes}"] if args.passes else []
    tool = args.tool.resolve()

    def check() -> dict[str, list[dict[str, str]]]:
        done = run(work, tool, "check", "--no-fixes", "--format=json", *inputs)
        if done.returncode not in (0, 1):
            sys.exit(f"check fails on {work}: {done.stderr}")
        report: dict[str, list[dict[str, str]]] = json.loads(done.stdout)
        return report

    before = check()
    labelled = REPAIRABLE & {label.rule for label in case.labels}
    found = labelled & {finding["rule"] for finding in before["findings"]}
    outcome = Outcome(case.path, min(found, default=None))
    first = run(work, tool, "rewrite", "--explain", "--in-place", *passes, *inputs)
    if first.returncode not in (0, 1):
        outcome.problems.append(f"rewrite failed: {first.stderr}")
        return outcome
    if first.returncode and "not repaired: " not in first.stderr:
        outcome.problems.append("a violation is left without a reason")
    outcome.changed = ": edit: " in first.stderr
    if not outcome.changed:
        return outcome
    after = check()
    faulty = any(finding["severity"] != "note" for finding in after["findings"])
    outcome.clean = (
        not faulty
        and len(after["incomplete"]) <= len(before["incomplete"])
        and bool(REPAIR.search(first.stderr))
    )
    if faulty != bool(first.returncode):
        outcome.problems.append("check and rewrite disagree")
    if run(work, tool, "rewrite", *passes, *inputs).stdout:
        outcome.problems.append("a second rewrite changes it")
    if args.nvcc and case.settings["platform"] != "maca" and not (work / "COMMAND").exists():
        outcome.problems += compile_errors(args.nvcc, work, case)
    return outcome


def main(scratch: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", nargs="*", type=Path, default=[ROOT / "test/cases"])
    parser.add_argument("--tool", type=Path, default=ROOT / "build/bin/umguard")
    parser.add_argument("--nvcc", help="compile each changed output with this nvcc")
    parser.add_argument("--passes", help="as for umguard rewrite")
    parser.add_argument("--only-repairable", action="store_true", help="skip other cases")
    parser.add_argument("--keep", type=Path, default=scratch, help="folder for the outputs")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    args = parser.parse_args()

    cases = [
        Program(path)
        for root in args.roots
        for path in sorted(root.rglob("*"))
        if {".bad", ".ok"} & set(path.suffixes)
    ]
    if args.only_repairable:
        cases = list(filter(expects_repair, cases))
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = list(pool.map(lambda case: try_case(case, args), cases))
    for outcome in outcomes:
        if outcome.rule and not outcome.clean:
            print(f"{outcome.case.name}: not repaired")
        for problem in outcome.problems:
            print(f"{outcome.case.name}: {problem}")
    for rule in sorted(REPAIRABLE):
        wanted = [outcome.clean for outcome in outcomes if outcome.rule == rule]
        print(f"{rule}: {sum(wanted)} of {len(wanted)} repaired")
    broken = sum(bool(outcome.problems) for outcome in outcomes)
    changed = sum(outcome.changed for outcome in outcomes)
    print(f"{changed} of {len(outcomes)} changed, {broken} with a problem")
    return int(not outcomes or broken > 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
