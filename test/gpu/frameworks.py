#!/usr/bin/env python3
"""Tests umguard-run on a GPU with CuPy, Numba and PyTorch.

Each program in test/gpu/python marks the lines of its access, its launch and its
allocation. None allocates until it has shown, as a canary, that its library's
calls pass the runtime.
"""

import argparse
import re
import sys
from pathlib import Path

from guard import Command, Mark, Mode, UnsafeError
from session import Session, add_options, run_script

MODE = Mode("twin")
# The guard resolves links, and only this tells Python of its virtual environment.
ENVIRONMENT = {"PYTHONPATH": ":".join(sys.path[1:])}


def problems_of(session: Session, program: Path) -> list[str]:
    command: Command = [sys.executable, program]
    canary = session.guard.run([*command, "canary"], MODE, env=ENVIRONMENT)
    if canary.stdout != "interposed\n":
        raise UnsafeError(f"the canary of {program.name} failed: {canary.stderr[-1500:]}")

    fixed = session.guard.run([*command, "fixed"], MODE, env=ENVIRONMENT)
    problems = [] if fixed.status == 0 and not fixed.gaps else [fixed.stderr]
    fault = session.guard.run([*command, "fault"], MODE, env=ENVIRONMENT)
    for number, line in enumerate(program.read_text().split("\n"), 1):
        if not (label := re.search(r"# (access|launch|allocation):? ?(.*)", line)):
            continue
        if not re.search(rf"#\d+ main \S*{program.name}:{number}\n", fault.stderr):
            problems.append(f"the report lacks the {label[1]}")
        if label[2] not in fault.stderr:
            problems.append(f"the report lacks the kernel {label[2]}")
        wanted = {Mark(program.name, number, "host-access-while-gpu-active")}
        if label[1] == "access" and fault.findings != wanted:
            problems.append("the finding is not on the access")
    if problems or session.verbose:
        print(fault.stderr)
    return problems


def test(session: Session, args: argparse.Namespace) -> bool:
    passed = True
    for program in sorted(Path(__file__).resolve().with_name("python").glob("with_*.py")):
        problems = problems_of(session, program)
        passed &= not problems
        print(f"{program.stem}: {'; '.join(problems) or 'passed'}", flush=True)
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    sys.exit(run_script(parser.parse_args(), test))
