#!/usr/bin/env python3
"""Compares what `umguard check` reports with the labels in a folder of programs.

A program is a file or folder named *.bad* or *.ok*. Its faulty lines end in
`// expect: RULE`, and it may hold the lines `// platform: NAME` and `// flags: FLAGS`.
A folder may instead have a file COMMAND: a line for each step of its set-up, and last the
`umguard check` to run. Those run in a copy, in whose files @ROOT@ stands for its path.
Each missed line, false alarm, gap and failed check is a disagreement. The status is 0
if the disagreements are exactly those that --known lists, by default none.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import NamedTuple


class Fault(NamedTuple):
    file: str
    line: int
    rule: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line} [{self.rule}]"


@dataclass
class Result:
    findings: set[Fault] = field(default_factory=set)
    #: The file and line of each gap.
    gaps: set[tuple[str, int]] = field(default_factory=set)
    failed: bool = False


class Program:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
        self.settings = {"platform": "limited", "flags": ""}
        self.labels: set[Fault] = set()
        for file in self.files:
            for number, line in enumerate(file.read_text().splitlines(), start=1):
                if setting := re.match(r"// (platform|flags): (.*)", line):
                    self.settings[setting[1]] = setting[2]
                for rule in re.findall(r"[\w-]+", line.partition("// expect:")[2]):
                    self.labels.add(Fault(file.name, number, rule))

    def set_up(self, work: Path) -> list[str]:
        """Returns the arguments of a check that runs in `work`."""
        if not (self.path / "COMMAND").is_file():
            return ["--platform", self.settings["platform"], str(self.path.resolve()),
                    "--", "-std=c++17", *shlex.split(self.settings["flags"])]
        for file in self.files:
            copy = work / file.relative_to(self.path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(file.read_text().replace("@ROOT@", str(work)))
        lines = (work / "COMMAND").read_text().splitlines()
        *steps, last = filter(None, (shlex.split(line, comments=True) for line in lines))
        for step in steps:
            subprocess.run(step, cwd=work, stdout=subprocess.DEVNULL, check=True)
        return last[2:]

    def check(self, umguard: str) -> Result:
        with tempfile.TemporaryDirectory() as work:
            run = subprocess.run(
                [os.path.abspath(umguard) if "/" in umguard else umguard, "check", "--quiet",
                 "--config=none", "--format=json", "-j1", *self.set_up(Path(work))],
                cwd=work, stdout=subprocess.PIPE, check=False)
        if run.returncode not in (0, 1):
            return Result(failed=True)
        report = json.loads(run.stdout)
        return Result(
            {Fault(Path(f["file"]).name, f["line"], f["rule"]) for f in report["findings"]},
            {(Path(gap["file"]).name, gap["line"]) for gap in report["incomplete"]})

    def disagreements(self, result: Result) -> list[str]:
        problems = ["the check failed"] if result.failed else []
        problems += [f"missed at {fault}" for fault in sorted(self.labels - result.findings)]
        problems += [f"false alarm at {fault}" for fault in sorted(result.findings - self.labels)]
        problems += [f"gap at {file}:{line}" for file, line in sorted(result.gaps)]
        return [f"{self.path.name}: {problem}" for problem in problems]

    def tally(self, result: Result) -> Counter[str]:
        return Counter(
            faulty=int(bool(self.labels)),
            caught=int(bool(self.labels & result.findings)),
            lines=len(self.labels),
            lines_caught=len(self.labels & result.findings),
            alarms=len(result.findings - self.labels),
            gaps=len(result.gaps),
            failures=int(result.failed),
        )


def read_known(path: Path | None) -> set[str]:
    lines = path.read_text().splitlines() if path else []
    return {line for line in lines if line and not line.startswith("#")}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--umguard", default="umguard", help="the command to score")
    parser.add_argument("--known", type=Path, metavar="FILE",
                        help="the expected disagreements, one a line as they are printed")
    options = parser.parse_args()

    programs = [Program(path) for path in sorted(options.folder.rglob("*"))
                if {".bad", ".ok"} & set(path.suffixes)]
    if not programs:
        parser.error(f"{options.folder} holds no labelled program")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(Program.check, programs, repeat(options.umguard)))

    known = read_known(options.known)
    found: list[str] = []
    total: Counter[str] = Counter()
    for program, result in zip(programs, results):
        found += program.disagreements(result)
        total += program.tally(result)
    for line in found:
        print(f"{line} (known)" if line in known else line)
    for line in sorted(known - set(found)):
        print(f"{line} (listed as known, but it did not happen)")
    print(f"{len(programs)} programs: {total['caught']} of {total['faulty']} faulty ones caught, "
          f"on {total['lines_caught']} of {total['lines']} lines; {total['alarms']} false alarms; "
          f"{total['gaps']} gaps; {total['failures']} failed checks")
    return int(set(found) != known)


if __name__ == "__main__":
    sys.exit(main())
