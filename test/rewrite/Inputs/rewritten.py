"""Rewrites a test without its RUN and CHECK lines, into SCRATCH/out.

Usage: rewritten.py TEST SCRATCH [OPTIONS]. Prints the decisions, the exit status and
the new text. Fails if a second rewrite changes anything.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path


def rewrite(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["umguard", "rewrite", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def main(test: Path, scratch: Path, options: list[str]) -> int:
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    source = re.sub(r"(?m)^ *// (RUN|REQUIRES|CHECK)[-A-Z]*:.*\n", "", test.read_text())
    (scratch / test.name).write_text(source)
    (scratch / ".clang-format").write_text("BasedOnStyle: LLVM\nColumnLimit: 120\n")
    first = rewrite(scratch, test.name, "--explain", "-o", "out", *options)
    print(f"{first.stderr}status {first.returncode}")
    print((scratch / "out" / test.name).read_text())
    second = rewrite(scratch / "out", test.name, *options)
    sys.stderr.write(second.stdout)
    return int(bool(second.stdout) or second.returncode != first.returncode)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
