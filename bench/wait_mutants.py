#!/usr/bin/env python3
"""Deletes each sync of a project in turn, and compares `check` with `waits`.

`waits` takes a sync out of the IR. This takes it out of the source, in a copy of the
project, and so tests that shortcut. The status is 1 if the two disagree.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]

# A call that is named for waiting, with up to one level of parentheses inside.
WAIT = re.compile(rb"[\w:]*(?:[sS]ync|fence|[wW]ait)\w*\s*\((?:[^()]|\([^()]*\))*\)")


def ask(args: argparse.Namespace, folder: Path, *command: str) -> Any:
    line = [args.umguard.resolve(), *command, "--format=json", *args.arguments]
    result = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stderr)
    return json.loads(result.stdout)


def places(entries: Any) -> set[tuple[str, int]]:
    return {(entry["file"], entry["line"]) for entry in entries}


def without_wait(text: bytes, line: int, callee: str) -> bytes | None:
    """None if a macro of another name hides the call."""
    lines = text.splitlines(keepends=True)
    success = b"cudaSuccess" if callee.startswith("cuda") else b"CUDA_SUCCESS"
    stand_in = success if callee.startswith("cu") else b"(void)0"
    lines[line - 1], count = WAIT.subn(stand_in, lines[line - 1], count=1)
    return b"".join(lines) if count else None


def check_mutant(args: argparse.Namespace, folder: Path, wait: Any, intact: Any) -> str:
    source = folder / wait["file"]
    if not source.resolve().is_relative_to(folder):
        return "not mutated"
    text = source.read_bytes()
    mutant = without_wait(text, wait["line"], wait["call"])
    if mutant is None:
        return "not mutated"
    source.write_bytes(mutant)
    report = ask(args, folder, "check", "--no-fixes")
    source.write_bytes(text)
    for key, outcome in (("findings", "reported"), ("incomplete", "new gap")):
        if places(report[key]) - places(intact[key]):
            return outcome
    return "nothing new"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--umguard", type=Path, default=ROOT / "build/bin/umguard")
    parser.add_argument("project", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="of check, from that folder")
    args = parser.parse_args()

    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "project"
        shutil.copytree(args.project, folder, ignore=shutil.ignore_patterns(".git"))
        intact = ask(args, folder, "check", "--no-fixes")
        for wait in ask(args, folder, "waits")["waits"]:
            outcome = check_mutant(args, folder, wait, intact)
            print(f"{wait['file']}:{wait['line']}: {wait['verdict']}, {outcome}", flush=True)
            counts[wait["verdict"], outcome] += 1

    print("\n| `waits` says | `check` on the mutant | Syncs |\n|---|---|---|")
    for (verdict, outcome), count in sorted(counts.items()):
        print(f"| {verdict} | {outcome} | {count} |")
    sys.exit(
        any(
            (verdict == "needed") != (outcome == "reported")
            for verdict, outcome in counts
            if outcome != "not mutated"
        )
    )


if __name__ == "__main__":
    main()
