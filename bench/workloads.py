"""Builds the forms of the programs in kernels/workloads, and reads their output."""

import argparse
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test/gpu"))

from guard import Mode, Outcome, require_no_managed_variables  # noqa: E402
from session import Session, add_options, run_script  # noqa: E402
from toolchain import ROOT, BuildError  # noqa: E402

__all__ = ["ROOT", "Mode", "Outcome", "Session", "add_options", "run_script"]

FOLDER = ROOT / "kernels/workloads"
ALL = sorted(path.name.split(".")[0] for path in FOLDER.glob("*.tuned.cu"))


def make_parser(description: str, default: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workloads", nargs="*", choices=ALL, default=list(default))
    add_options(parser)
    return parser


def build_baseline(session: Session, source: Path) -> Path:
    """Builds the explicit form, which is safe to run without the runtime."""
    # Wrapping makes any use of the function a link error.
    flags = ["-O2", "-DEXPLICIT_COPIES", "-Xlinker=--wrap=cudaMallocManaged"]
    program = session.toolchain.build([source], f"{source.stem}.explicit", flags)
    require_no_managed_variables(program, session.guard.env)
    return program


def rewrite(umguard: Path, name: str, into: Path) -> None:
    command: list[str | Path] = [umguard, "rewrite", f"{name}.cu", "-o", into]
    done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BuildError(f"{name}.cu was not rewritten:\n{done.stdout}{done.stderr}")


def build_form(session: Session, name: str, form: str) -> Path:
    """`form` is unhinted, rewritten, hand-hinted or explicit."""
    if form == "explicit":
        return build_baseline(session, FOLDER / f"{name}.tuned.cu")
    source = FOLDER / (f"{name}.tuned.cu" if form == "hand-hinted" else f"{name}.cu")
    flags = ["-O2"]
    if form == "rewritten":
        folder = session.toolchain.work / f"{name}.sources"
        rewrite(session.build / "bin/umguard", name, folder)
        source = next(folder.rglob(source.name))
        flags += [f"-I{folder}", f"-I{FOLDER}"]
    return session.toolchain.build([source], f"{name}.{form}", flags)


def build_forms(
    session: Session, names: Sequence[str], forms: Sequence[str]
) -> dict[tuple[str, str], Path]:
    keys = [(name, form) for name in names for form in forms]
    return dict(zip(keys, session.map(lambda key: build_form(session, *key), keys)))


def require_success(outcome: Outcome, what: str) -> Outcome:
    if outcome.status != 0 or outcome.findings:
        raise ChildProcessError(
            f"{what} ended with status {outcome.status}:\n{outcome.stderr[-1500:]}"
        )
    return outcome


def seconds_of(outcome: Outcome) -> float:
    return float(re.findall(r"^seconds (\S+)$", outcome.stderr, re.M)[0])


def require_same_result(name: str, outcomes: Sequence[Outcome]) -> None:
    results = {re.findall(r"^result .*", outcome.stdout, re.M)[0] for outcome in outcomes}
    if len(results) != 1:
        raise ChildProcessError(f"the forms of {name} disagree: {sorted(results)}")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*("---" for _ in cells))
