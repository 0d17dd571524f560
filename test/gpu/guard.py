"""Runs programs under umguard-run so that no real managed memory reaches the GPU.

Real managed memory can hang a card. So nothing runs until a canary has
shown the interposition in place, only the `twin` and `mapped` backings are
used (`native` only on the stand-in), and a binary with `__managed__` variables
is refused: the driver would allocate those itself.
"""

import json
import os
import re
import struct
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolchain import Toolchain

SAFE_BACKINGS = ("twin", "mapped")
MANAGED_SECTION = b"__nv_managed_data__"

Command = list[str | Path]


class UnsafeError(Exception):
    """Nothing may run."""


class RefusedError(Exception):
    """This program may not run."""


@dataclass(frozen=True, order=True)
class Mark:
    """A rule at a line: a label, or a finding."""

    file: str
    line: int
    rule: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.rule}"


@dataclass(frozen=True)
class Mode:
    backing: str
    platform: str = "limited"

    def __str__(self) -> str:
        return f"{self.backing}/{self.platform}"


#: What a portable program must be right on.
PORTABLE_MODES = (Mode("twin", "limited"), Mode("mapped", "managed"))


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    findings: set[Mark] = field(default_factory=set)
    gaps: list[str] = field(default_factory=list)


def marks_of(report: str) -> set[Mark]:
    """The findings of a JSON report, from `check` or from `run`."""
    findings = json.loads(report)["findings"]
    return {Mark(Path(f["file"]).name, f["line"], f["rule"]) for f in findings}


def section_names(path: Path) -> list[bytes]:
    with path.open("rb") as file:
        header = file.read(64)
        if not header.startswith(b"\x7fELF\x02\x01") or len(header) < 64:
            raise RefusedError(f"{path} is not a 64-bit ELF file")
        (table,) = struct.unpack_from("<Q", header, 40)
        entry_size, count, names_index = struct.unpack_from("<HHH", header, 58)
        if names_index >= count:
            raise RefusedError(f"{path} has no section names to inspect")
        file.seek(table + names_index * entry_size + 24)
        offset, size = struct.unpack("<QQ", file.read(16))
        file.seek(offset)
        return file.read(size).split(b"\0")


def require_no_managed_variables(program: Path, env: dict[str, str]) -> None:
    """Inspects the program and the libraries that it links."""
    section_names(program)
    linked = subprocess.run(
        ["ldd", program], env=env, capture_output=True, text=True, check=False
    ).stdout
    for path in [program, *map(Path, re.findall(r"=> (/.*) \(0x", linked))]:
        if MANAGED_SECTION in section_names(path):
            raise RefusedError(f"{path.name} has __managed__ variables")


class Guard:
    def __init__(self, runner: Path, toolchain: Toolchain, timeout: float) -> None:
        self.runner = runner
        self.toolchain = toolchain
        self.timeout = timeout
        self.env = {k: v for k, v in os.environ.items() if k != "UMGUARD_OPTIONS"}
        if toolchain.standin:
            self.env["LD_LIBRARY_PATH"] = str(toolchain.standin)
            if (shim := toolchain.standin / "libno_system_debug_files.so").exists():
                self.env["LD_PRELOAD"] = str(shim)
            self.env |= {"STANDIN_FORBID_MANAGED": "1", "WORKLOAD_SMALL": "1"}
        self._canary = toolchain.standin and toolchain.standin / "canary"
        self._proven: set[Mode] = set()
        self._inspected: set[Path] = set()
        self._lock = threading.Lock()

    def prove(self, mode: Mode) -> None:
        """Runs the canary in `mode`, once."""
        if mode.backing not in SAFE_BACKINGS and not self._native_is_harmless(mode):
            raise UnsafeError(f"the {mode.backing} backing uses real managed memory")
        if mode.platform != "limited":
            # Only there does an attribute show that cudart's own calls are hooked.
            self.prove(Mode(mode.backing))
        with self._lock:
            if mode in self._proven:
                return
            source = Path(__file__).with_name("canary.cu")
            self._canary = self._canary or self.toolchain.build([source], "canary")
            command: Command = [self._canary, mode.backing, mode.platform]
            outcome = self._run(command, mode, [], {})
            proof = f"interposed {mode.backing} {mode.platform}\n"
            if outcome.status != 0 or outcome.stdout != proof:
                cause = outcome.stderr.strip() or f"status {outcome.status}, no proof"
                raise UnsafeError(f"the canary failed on {mode}: {cause}")
            self._proven.add(mode)

    def run(
        self,
        command: Command,
        mode: Mode,
        options: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
    ) -> Outcome:
        """`options` go to umguard-run, and cannot change the mode."""
        for option in options:
            if re.match(r"--?(backing|platform|allow|$)", option):
                raise UnsafeError(f"the option {option} would undo the guard")
        self.prove(mode)
        program = Path(command[0]).resolve()
        if program not in self._inspected:
            require_no_managed_variables(program, self.env)
            self._inspected.add(program)
        return self._run([program, *command[1:]], mode, options, env or {})

    def run_plain(self, command: Command, env: Mapping[str, str] | None = None) -> Outcome:
        """Runs without the runtime. The caller vouches for the program."""
        done = subprocess.run(
            ["timeout", "--signal=KILL", str(self.timeout), *command],
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def _native_is_harmless(self, mode: Mode) -> bool:
        standin = self.toolchain.standin
        return mode == Mode("native") and bool(standin and (standin / "libcuda.so.1").exists())

    def _run(
        self, command: Command, mode: Mode, options: Sequence[str], env: Mapping[str, str]
    ) -> Outcome:
        if mode.backing == "native":
            env = {**env, "STANDIN_CONCURRENT_ACCESS": "0", "STANDIN_FORBID_MANAGED": "0"}
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder) / "report.json"
            flags = [f"--backing={mode.backing}", f"--platform={mode.platform}"]
            flags += [f"--report={report}", *options]
            outcome = self.run_plain([self.runner, *flags, "--", *command], env)
            if text := report.exists() and report.read_text():
                outcome.findings = marks_of(text)
                outcome.gaps = [gap["reason"] for gap in json.loads(text)["incomplete"]]
        return outcome
