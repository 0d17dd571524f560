#!/usr/bin/env python3
"""Rewrites labelled cases, and counts the repairs and the broken promises.

A case is a file or a folder named *.bad* or *.ok*. One that expects
host-access-while-gpu-active or unguarded-hint is repaired if a repair pass
edits it and `check` finds the output clean, with no gap.
For every case, a second rewrite must change nothing,
each violation that is left must have a reason, and with --nvcc the output must compile.
The status is 1 if a case breaks one of these promises.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REPAIRABLE = re.compile(r"// expect: .*(host-access-while-gpu-active|unguarded-hint)")

REPAIR = re.compile(r"(?m): edit: .* \[(attach|sync|pin|guard)\]$")


@dataclass
class Outcome:
    case: Path
    repairable: bool
    changed: bool = False
    clean: bool = False
    problems: list[str] = field(default_factory=list)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def files_of(case: Path) -> list[Path]:
    return sorted(case.iterdir()) if case.is_dir() else [case]


def text_of(case: Path) -> str:
    return "".join(file.read_text() for file in files_of(case))


def try_case(case: Path, args: argparse.Namespace) -> Outcome:
    text = text_of(case)
    settings = dict(re.findall(r"(?m)^// (platform|flags): (.+)$", text))
    platform = settings.get("platform", "limited")
    flags = ["-std=c++17", *shlex.split(settings.get("flags", ""))]
    common = ["-j1", f"--platform={platform}", "--", *flags]
    passes = [f"--passes={args.passes}"] if args.passes else []
    outcome = Outcome(case, bool(REPAIRABLE.search(text)))
    folder = args.keep / case.name.removesuffix(".cu")
    outputs = [folder / file.name for file in files_of(case)]
    sources = [output for output in outputs if output.suffix in (".cu", ".cpp")]

    first = run(args.tool, "rewrite", case, "--explain", "-o", folder, *passes, *common)
    if first.returncode not in (0, 1):
        outcome.problems.append(f"rewrite failed: {first.stderr}")
        return outcome
    if first.returncode and "not repaired: " not in first.stderr:
        outcome.problems.append("a violation is left without a reason")
    outcome.changed = "".join(output.read_text() for output in outputs) != text
    if not outcome.changed:
        return outcome
    checked = run(args.tool, "check", "--no-fixes", "--format=json", *sources, *common)
    if checked.returncode not in (0, 1):
        outcome.problems.append(f"check fails on the output: {checked.stderr}")
        return outcome
    complete = not json.loads(checked.stdout)["incomplete"]
    # Where `check` misses the fault, hints alone change the text and repair nothing.
    outcome.clean = checked.returncode == 0 and complete and bool(REPAIR.search(first.stderr))
    if checked.returncode != first.returncode:
        outcome.problems.append("check and rewrite disagree")
    if run(args.tool, "rewrite", *sources, *passes, *common).stdout:
        outcome.problems.append("a second rewrite changes it")
    for source in sources if args.nvcc and platform != "maca" else []:
        # nvcc takes the host compiler's flags only through -Xcompiler.
        own = [
            f"-Xcompiler={flag}" if flag.startswith("-f") and last != "-Xcompiler" else flag
            for last, flag in zip(["", *flags], flags)
        ]
        built = run(args.nvcc, "-c", *own, "-I", folder, source, "-o", folder / "case.o")
        if built.returncode:
            outcome.problems.append(f"nvcc rejects it: {built.stderr}")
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

    cases = sorted(
        case
        for root in args.roots
        for case in root.rglob("*")
        if {".bad", ".ok"} & set(case.suffixes)
    )
    if args.only_repairable:
        cases = [case for case in cases if REPAIRABLE.search(text_of(case))]
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = list(pool.map(lambda case: try_case(case, args), cases))
    wanted = [outcome for outcome in outcomes if outcome.repairable]
    for outcome in outcomes:
        if outcome.repairable and not outcome.clean:
            print(f"{outcome.case.name}: not repaired")
        for problem in outcome.problems:
            print(f"{outcome.case.name}: {problem}")
    repaired = sum(outcome.clean for outcome in wanted)
    broken = sum(bool(outcome.problems) for outcome in outcomes)
    changed = sum(outcome.changed for outcome in outcomes)
    print(f"{repaired} of {len(wanted)} repaired")
    print(f"{changed} of {len(outcomes)} changed, {broken} with a problem")
    return int(not outcomes or broken > 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
