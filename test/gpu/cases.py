"""Labelled programs, and what each run of one must show.

A line that must be reported ends in `// expect: RULE`. A file may carry
`// platform: NAME` and `// flags: NVCC FLAGS`. A file of scenarios (Scenario.h)
is one case for each correct scenario, and two for each faulty one: as it is,
and fixed.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from guard import Mark, Outcome

FINDINGS_STATUS = 66
LABEL = re.compile(r"// expect: ([\w, -]+?)\s*$")
SCENARIO = re.compile(r"SCENARIO\((\w+)\)")


@dataclass
class Case:
    name: str
    platform: str
    arguments: list[str] = field(default_factory=list)
    expected: set[Mark] = field(default_factory=set)

    def mismatches(self, findings: set[Mark]) -> list[str]:
        """One labelled line is enough, since a run may halt at the first."""
        found = [f"false alarm {mark}" for mark in sorted(findings - self.expected)]
        if not self.expected & findings:
            found += [f"missed {mark}" for mark in sorted(self.expected)]
        return found

    def problems(self, outcome: Outcome) -> list[str]:
        found = self.mismatches(outcome.findings)
        statuses = {FINDINGS_STATUS if self.expected else 0}
        if {mark.rule for mark in self.expected} == {"gpu-access-to-pageable"}:
            # A warning, unless the GPU cannot reach such memory and faults.
            statuses.add(0)
        if outcome.status not in statuses:
            found.append(describe_status(outcome.status))
        return found


@dataclass
class Program:
    source: Path
    text: str
    flags: list[str]
    cases: list[Case]


def describe_status(status: int) -> str:
    return "killed or timed out" if status in (-9, 137) else f"status {status}"


def header(text: str, key: str, default: str = "") -> str:
    found = re.search(rf"// {key}: (.+)$", text, re.M)
    return found[1].strip() if found else default


def split_cases(source: Path, text: str) -> Iterator[Case]:
    preamble = SCENARIO.split(text)[0]
    platform = header(preamble, "platform", "limited")
    found = [Case(source.stem, platform)]
    for number, line in enumerate(text.split("\n"), 1):
        if scenario := SCENARIO.match(line):
            name = f"{source.stem}:{scenario[1]}"
            found.append(Case(name, header(line, "platform", platform), [scenario[1]]))
        if label := LABEL.search(line):
            rules = label[1].replace(",", " ").split()
            found[-1].expected |= {Mark(source.name, number, rule) for rule in rules}
    for case in found[1:] or found:
        yield case
        if case.arguments and case.expected:
            yield Case(f"{case.name}:fixed", case.platform, [*case.arguments, "fixed"])


def read_program(source: Path) -> Program:
    text = source.read_text(errors="replace")
    flags = shlex.split(header(text, "flags"))
    return Program(source, text, flags, list(split_cases(source, text)))


def find_programs(paths: Sequence[Path]) -> list[Program]:
    """Each `.cu` file is a whole program."""
    sources = [
        source
        for path in paths
        for source in (sorted(path.rglob("*.cu")) if path.is_dir() else [path])
    ]
    return [read_program(source) for source in sources]
