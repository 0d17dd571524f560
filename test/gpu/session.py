"""The options and the set-up that every script on top of the guard shares."""

import argparse
import math
import os
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from cases import Program
from guard import Command, Guard, RefusedError, UnsafeError
from toolchain import ROOT, BuildError, Toolchain, can_bundle

Item = TypeVar("Item")
Result = TypeVar("Result")

BUNDLE_SIZE = 50


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build", help="umguard's build folder")
    add("--runner", type=Path, help="umguard-run (default: the one in BUILD/bin)")
    add("--standin", action="store_true", help="use the stand-in CUDA, not a GPU")
    add("--nvcc", default="nvcc", help="the compiler for a GPU")
    add("--flags", default="", help="more nvcc flags, as in --flags='-I DIR'")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("-v", "--verbose", action="store_true", help="name the runs that pass too")
    add("--timeout", type=float, default=40, help="seconds for one run")
    add("--deadline", type=float, default=600, help="start no run after this time")


class Session:
    def __init__(self, args: argparse.Namespace, work: Path) -> None:
        self.build = build = Path(args.build).resolve()
        self.toolchain = Toolchain(args.nvcc, work, shlex.split(args.flags))
        if args.standin:
            self.toolchain.nvcc = str(build / "test/bin/standin-nvcc")
            self.toolchain.standin = build / "test/standin"
        runner: Path = (args.runner or build / "bin/umguard-run").resolve()
        self.guard = Guard(runner, self.toolchain, args.timeout)
        self.jobs: int = args.jobs
        self.verbose: bool = args.verbose
        self._deadline: float = time.monotonic() + args.deadline

    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def map(self, job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(job, items))

    def obstacle(self, program: Program) -> str | None:
        """Why the program cannot be built here."""
        if "<mc_runtime.h>" in program.text:
            return "needs the MXMACA SDK"
        libraries = r"#include <(thrust/|cub/|cublas|cusparse|cufft|cusolver|curand)"
        if self.toolchain.standin and re.search(libraries, program.text):
            return "needs NVIDIA's own runtime"
        return None

    def build_all(
        self, programs: Sequence[Program], name: str = "program"
    ) -> dict[Path, Command | BuildError]:
        """The command for each source. Programs for the stand-in are bundled."""
        small = [p for p in programs if not p.flags and can_bundle(p.text)]
        if not self.toolchain.standin:
            small = []
        bundles = math.ceil(len(small) / BUNDLE_SIZE)
        groups = [small[first::bundles] for first in range(bundles)]
        groups += [[p] for p in programs if p not in small]
        built = self.map(
            lambda n: self._build_group(groups[n], f"{name}{n}"), range(len(groups))
        )
        return {source: result for group in built for source, result in group.items()}

    def _build_group(
        self, group: Sequence[Program], name: str
    ) -> dict[Path, Command | BuildError]:
        sources = [program.source for program in group]
        try:
            if len(group) == 1:
                return {sources[0]: [self.toolchain.build(sources, name, group[0].flags)]}
            bundle = self.toolchain.build_bundle(sources, name)
            return {source: [bundle, str(n)] for n, source in enumerate(sources)}
        except BuildError as error:
            if len(group) == 1:
                print(f"{error}\n", end="", flush=True)
                return {sources[0]: error}
        half = len(group) // 2
        first = self._build_group(group[:half], f"{name}a")
        return first | self._build_group(group[half:], f"{name}b")


def run_script(
    args: argparse.Namespace, body: Callable[[Session, argparse.Namespace], bool]
) -> int:
    """The exit status: 0 if `body` passes, 1 if not, 2 if it could not run."""
    with tempfile.TemporaryDirectory(prefix="umguard-") as work:
        try:
            return 0 if body(Session(args, Path(work)), args) else 1
        except (UnsafeError, RefusedError) as error:
            print(f"refused: {error}", file=sys.stderr)
        except (BuildError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
    return 2
