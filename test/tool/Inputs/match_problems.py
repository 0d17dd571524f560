"""Runs the first task of a VS Code tasks.json, and prints the problems that it matches."""

import json
import re
import subprocess
import sys
from pathlib import Path

task = json.loads(Path(sys.argv[1]).read_text())["tasks"][0]
pattern = task["problemMatcher"]["pattern"]
output = subprocess.run([task["command"], *task["args"]], stdout=subprocess.PIPE, text=True).stdout
for line in output.splitlines():
    if found := re.search(pattern["regexp"], line):
        fields = ("file", "line", "column", "severity", "code", "message")
        print(*(found[pattern[field]] for field in fields), sep="|")
