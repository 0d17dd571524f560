"""Runs `umguard check` on both examples of each page that `explain` prints."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

SECTIONS = ["The harm", "Faulty example", "Corrected example", "Fix safety", "Limits"]


def run(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def problems_of(tool: str, rule: str, folder: Path) -> list[str]:
    page = run([tool, "explain", rule], folder).stdout
    command = re.search(r"^`umguard (check .*example\.cu)` reports", page, re.M)
    examples = re.findall(r"^```cuda\n(.*?)^```", page, re.M | re.S)
    sections = re.findall(r"^## (.*)", page, re.M)
    if sections != SECTIONS or not command or len(examples) != 2:
        return [f"the page needs a command, two examples and the sections {SECTIONS}"]

    problems = []
    for faulty, source in zip((True, False), examples):
        lines = enumerate(source.splitlines(), 1)
        expected = [(rule, n) for n, line in lines if line.endswith("// reported")]
        (folder / "example.cu").write_text(source)
        result = run([tool, *shlex.split(command[1]), "--format=json"], folder)
        findings = json.loads(result.stdout or "{}").get("findings", [])
        found = [(finding["rule"], finding["line"]) for finding in findings]
        if found != expected or result.returncode != int(faulty):
            problems.append(
                f"{'faulty' if faulty else 'corrected'} example: expected {expected},"
                f" got {found} and status {result.returncode} {result.stderr}"
            )
    return problems


def main() -> int:
    tool, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    rules = re.findall(r"^\S+$", run([tool, "explain"], folder).stdout, re.M)
    problems = [f"{r}: {p}" for r in rules for p in problems_of(tool, r, folder)]
    print("\n".join(problems))
    return 1 if problems or not rules else 0


if __name__ == "__main__":
    sys.exit(main())
