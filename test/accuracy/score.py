#!/usr/bin/env python3
"""Compares what `umguard check` reports with the labels in a folder of programs.

A program is a file or folder named *.bad* or *.ok*. Its faulty lines end in
`// expect: RULE`, and it may hold the lines `// platform: NAME` and `// flags: FLAGS`.
The status is 0 if each faulty program is reported on a labelled line, and nothing else is.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import NamedTuple


class Fault(NamedTuple):
    file: str
    line: int
    rule: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line} [{self.rule}]"


class Program:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = sorted(path.iterdir()) if path.is_dir() else [path]
        self.settings = {"platform": "limited", "flags": ""}
        self.labels: set[Fault] = set()
        for file in self.files:
            for number, line in enumerate(file.read_text().splitlines(), start=1):
                if setting := re.match(r"// (platform|flags): (.*)", line):
                    self.settings[setting[1]] = setting[2]
                for rule in re.findall(r"[\w-]+", line.partition("// expect:")[2]):
                    self.labels.add(Fault(file.name, number, rule))

    def findings(self, umguard: str) -> set[Fault] | None:
        """None if the check itself failed."""
        run = subprocess.run(
            [umguard, "check", "--quiet", "--config=none", "--format=json", "-j1",
             "--platform", self.settings["platform"], str(self.path),
             "--", "-std=c++17", *shlex.split(self.settings["flags"])],
            stdout=subprocess.PIPE, check=False)
        if run.returncode not in (0, 1):
            return None
        return {Fault(Path(finding["file"]).name, finding["line"], finding["rule"])
                for finding in json.loads(run.stdout)["findings"]}


def judge(program: Program, found: set[Fault] | None) -> Counter[str]:
    """Prints each disagreement, and returns the program's share of the totals."""
    if found is None:
        print(f"{program.path}: the check failed")
    reported = found or set()
    for fault in sorted(program.labels ^ reported):
        print(f"{program.path}: {'false alarm' if fault in reported else 'missed'} at {fault}")
    return Counter(
        faulty=int(bool(program.labels)),
        caught=int(bool(program.labels & reported)),
        lines=len(program.labels),
        lines_caught=len(program.labels & reported),
        alarms=len(reported - program.labels),
        failures=int(found is None),
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--umguard", default="umguard", help="the command to score")
    options = parser.parse_args()

    programs = [Program(path) for path in sorted(options.folder.rglob("*"))
                if {".bad", ".ok"} & set(path.suffixes)]
    if not programs:
        parser.error(f"{options.folder} holds no labelled program")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = pool.map(Program.findings, programs, repeat(options.umguard))
        total: Counter[str] = Counter()
        for program, found in zip(programs, reports):
            total += judge(program, found)

    print(f"{len(programs)} programs: {total['caught']} of {total['faulty']} faulty ones caught, "
          f"on {total['lines_caught']} of {total['lines']} lines; "
          f"{total['alarms']} false alarms; {total['failures']} failed checks")
    return int(total["caught"] < total["faulty"] or total["alarms"] + total["failures"] > 0)


if __name__ == "__main__":
    sys.exit(main())
