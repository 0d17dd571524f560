#!/usr/bin/env python3
"""Rewrites labelled cases, and counts the repairs and the broken promises.

A case that expects host-access-while-gpu-active or unguarded-hint is repaired if
`check` finds its output clean. For every case, a second rewrite must change nothing,
each violation that is left must have a reason, and with --nvcc the output must compile.
"""

import argparse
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


@dataclass
class Outcome:
    case: Path
    repairable: bool
    clean: bool = False
    problems: list[str] = field(default_factory=list)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def try_case(case: Path, args: argparse.Namespace) -> Outcome:
    text = case.read_text()
    settings = dict(re.findall(r"(?m)^// (platform|flags): (.+)$", text))
    platform = settings.get("platform", "limited")
    flags = ["-std=c++17", *shlex.split(settings.get("flags", ""))]
    common = [f"--platform={platform}", "--", *flags]
    passes = [f"--passes={args.passes}"] if args.passes else []
    outcome = Outcome(case, bool(REPAIRABLE.search(text)))
    folder = args.keep / case.stem
    output = folder / case.name

    first = run(args.tool, "rewrite", case, "-o", folder, *passes, *common)
    if first.returncode not in (0, 1):
        outcome.problems.append(f"rewrite failed: {first.stderr}")
        return outcome
    checked = run(args.tool, "check", "--no-fixes", output, *common)
    outcome.clean = checked.returncode == 0
    if checked.returncode != first.returncode:
        outcome.problems.append("check and rewrite disagree")
    if not outcome.clean and "not repaired: " not in first.stderr:
        outcome.problems.append("a violation is left without a reason")
    if output.read_text() == text:
        return outcome
    if run(args.tool, "rewrite", output, *passes, *common).stdout:
        outcome.problems.append("a second rewrite changes it")
    if args.nvcc and platform != "maca":
        built = run(args.nvcc, "-c", *flags, "-I", folder, output, "-o", folder / "case.o")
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
    parser.add_argument("--rate", type=float, default=0.85, help="least share to repair")
    parser.add_argument("--keep", type=Path, default=scratch, help="folder for the outputs")
    args = parser.parse_args()

    cases = sorted(case for root in args.roots for case in root.rglob("*.cu"))
    if args.only_repairable:
        cases = [case for case in cases if REPAIRABLE.search(case.read_text())]
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda case: try_case(case, args), cases))
    wanted = [outcome for outcome in outcomes if outcome.repairable]
    for outcome in outcomes:
        if outcome.repairable and not outcome.clean:
            print(f"{outcome.case.name}: not repaired")
        for problem in outcome.problems:
            print(f"{outcome.case.name}: {problem}")
    repaired = sum(outcome.clean for outcome in wanted)
    broken = sum(bool(outcome.problems) for outcome in outcomes)
    print(f"{repaired} of {len(wanted)} repaired; {broken} of {len(outcomes)} with a problem")
    return int(not outcomes or broken > 0 or repaired < args.rate * len(wanted))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
