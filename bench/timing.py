"""Runs a command, and says what it cost."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    megabytes: int
    status: int


def run(command: Sequence[str | Path], accepted: Sequence[int]) -> Run:
    """Gives the CPU time, user and system, and the peak of memory."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    status = os.waitstatus_to_exitcode(status)
    if status not in accepted:
        sys.exit(f"this command failed: {' '.join(map(str, command))}")
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, status)
