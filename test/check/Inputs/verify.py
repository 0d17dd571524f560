"""Runs `umguard check` and compares its report with the labels in the sources.

    verify.py [--label=WORD] [--gap=TEXT] ARGUMENTS...

A line with a finding ends in `// expect: RULE`, and one with a gap in
`// expect: incomplete`. Every label must be met, and nothing else reported.
`--label=WORD` also reads `// WORD: ...`, for what holds in this run alone.
A gap that has no line needs a `--gap=TEXT`, where TEXT is part of its reason.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

words = ["expect"] + [a[8:] for a in sys.argv[1:] if a.startswith("--label=")]
expected_gaps = [a[6:] for a in sys.argv[1:] if a.startswith("--gap=")]
arguments = [a for a in sys.argv[1:] if not a.startswith(("--label=", "--gap="))]
label = re.compile(rf"// (?:{'|'.join(words)}): ([\w, -]+)")

expected = {
    (source.name, number, rule.strip())
    for source in map(Path, arguments)
    if source.is_file()
    for number, line in enumerate(source.read_text().splitlines(), 1)
    for rules in label.findall(line)
    for rule in rules.split(",")
}
run = subprocess.run(
    ["umguard", "check", "--format=json", *arguments],
    capture_output=True,
    text=True,
    check=False,
)
if run.returncode not in (0, 1):
    sys.exit(f"exit status {run.returncode}\n{run.stderr}{run.stdout}")
report = json.loads(run.stdout)
reported = {
    (Path(entry["file"]).name, entry["line"], entry.get("rule", "incomplete")): text
    for entry in report["findings"] + report["incomplete"]
    if (entry["line"] or "rule" in entry) and (text := entry.get("message") or entry["reason"])
}
problems = [f"{f}:{n}: missed {r}" for f, n, r in sorted(expected - reported.keys())]
problems += [
    f"{f}:{n}: unexpected {r}: {reported[f, n, r]}"
    for f, n, r in sorted(reported.keys() - expected)
]
gaps = [gap["reason"] for gap in report["incomplete"] if not gap["line"]]
problems += [f"missed gap: {t}" for t in expected_gaps if not any(t in g for g in gaps)]
problems += [f"unexpected gap: {g}" for g in gaps if not any(t in g for t in expected_gaps)]
sys.exit("\n".join(problems) or None)
