#!/usr/bin/env python3
"""Tests umguard on random programs.

  check    reports the labelled line, and nothing else
  run      does so on exactly the inputs that reach the fault, and computes the
           right sum on the others
  rewrite  gives a program that compiles, that a second rewrite leaves alone, that
           is clean under `check` and `run`, and that computes the right sum

With --hazards, the programs hide pointers and hold up streams. That suits only `rewrite`.
"""

import argparse
import copy
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "gpu"))

import generate  # noqa: E402
import hazards  # noqa: E402
import oracle  # noqa: E402
import syntax  # noqa: E402
from cases import Case, read_program  # noqa: E402
from guard import PORTABLE_MODES, SAFE_BACKINGS, Command, Mode, marks_of  # noqa: E402
from session import Session, add_options, run_script  # noqa: E402
from toolchain import BuildError  # noqa: E402


@dataclass
class Sample:
    unit: syntax.Unit
    source: Path

    def __post_init__(self) -> None:
        self.source.write_text(syntax.render(self.unit))
        self.labels = read_program(self.source).cases[0].expected


Problems = list[str]
Stage = Callable[[Session, Sequence[Sample]], list[Problems]]


def umguard(session: Session, *arguments: str | Path) -> "subprocess.CompletedProcess[str]":
    command: Command = ["timeout", str(session.guard.timeout), session.build / "bin/umguard"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


def check_file(session: Session, source: Path, case: Case, complete: bool = True) -> Problems:
    options = ["--format=json", *(["--fail-on-incomplete"] if complete else [])]
    done = umguard(session, "check", *options, source, "--", f"-I{source.parent}")
    if done.returncode not in (0, 1):
        return [f"check exits {done.returncode}: {done.stderr[-300:]}{done.stdout[-300:]}"]
    return [f"check: {problem}" for problem in case.mismatches(marks_of(done.stdout))]


def run_inputs(
    session: Session, sample: Sample, command: Command | BuildError, mode: Mode, repaired: bool
) -> Problems:
    if isinstance(command, BuildError):
        return [str(command)]
    for flags in oracle.INPUTS:
        machine = oracle.simulate(sample.unit, flags)
        expected = sample.labels if machine.faults and not repaired else set()
        outcome = session.guard.run(command, mode, env=flags)
        problems = Case("", mode.platform, expected=expected).problems(outcome)
        if not expected and outcome.stdout != f"{machine.total}\n":
            problems.append(f"printed {outcome.stdout!r}, not {machine.total}")
        if problems:
            return [f"run on {mode} with {flags}: {problem}" for problem in problems]
    return []


def check(session: Session, samples: Sequence[Sample]) -> list[Problems]:
    return session.map(
        lambda s: check_file(session, s.source, Case("", "limited", expected=s.labels)), samples
    )


def run(session: Session, samples: Sequence[Sample]) -> list[Problems]:
    built = session.build_all([read_program(sample.source) for sample in samples])
    return session.map(
        lambda sample: [
            problem
            for mode in map(Mode, SAFE_BACKINGS)
            for problem in run_inputs(session, sample, built[sample.source], mode, repaired=False)
        ],
        samples,
    )


def rewrite_file(session: Session, sample: Sample) -> tuple[Path | None, Problems]:
    """The output, unless a fault is left in it."""
    folder = sample.source.with_suffix(".rewritten")
    done = umguard(session, "rewrite", sample.source, "-o", folder)
    if done.returncode == 1 and sample.labels:
        return None, []
    if done.returncode != 0:
        return None, [f"rewrite exits {done.returncode}: {done.stderr[-300:]}"]
    output = next(folder.rglob(sample.source.name))
    problems = check_file(session, output, Case("", "limited"), not sample.unit.prelude)
    if diff := umguard(session, "rewrite", "--diff", output, "--", f"-I{folder}").stdout:
        problems.append(f"a second rewrite changes it:\n{diff[:600]}")
    return output, [f"after rewrite, {problem}" for problem in problems]


def rewrite(session: Session, samples: Sequence[Sample]) -> list[Problems]:
    results = session.map(lambda sample: rewrite_file(session, sample), samples)
    outputs = [read_program(output) for output, _ in results if output]
    built = session.build_all(outputs, "rewritten")
    if len(samples) > 1:
        faulty = sum(bool(sample.labels) for sample in samples)
        repaired = sum(bool(s.labels and output) for s, (output, _) in zip(samples, results))
        for sample, (output, _) in zip(samples, results):
            if sample.labels and not output:
                print(f"{sample.source.stem}: not repaired")
        print(f"rewrite repaired {repaired} of {faulty} faulty programs")

    def run_output(index: int) -> Problems:
        output, problems = results[index]
        if output:
            for mode in PORTABLE_MODES:
                found = run_inputs(session, samples[index], built[output], mode, repaired=True)
                problems += [f"after rewrite, {problem}" for problem in found]
        return problems

    return session.map(run_output, range(len(samples)))


STAGES: dict[str, Stage] = {"check": check, "run": run, "rewrite": rewrite}


def minimise(session: Session, stage: Stage, sample: Sample) -> Sample:
    """Drops statements, many at a time and then fewer, while the stage still fails."""
    step, attempts = len(sample.unit.statements()), 0
    while step > 1 and not session.out_of_time():
        step, start = (step + 1) // 2, 0
        while start < len(sample.unit.statements()) and not session.out_of_time():
            unit = copy.deepcopy(sample.unit)
            unit.remove(unit.statements()[start:][:step])
            generate.settle(unit, next((s for s in unit.statements() if s.breaks), None))
            attempts += 1
            smaller = Sample(unit, session.toolchain.work / f"try{attempts}_{sample.source.name}")
            if stage(session, [smaller])[0]:
                sample = smaller
            else:
                start += step
    return sample


def compare(session: Session, args: argparse.Namespace) -> bool:
    # The hints that `rewrite` inserts must act on these small buffers too.
    session.toolchain.flags = [*session.toolchain.flags, "-w", "-DUMGUARD_MIN_PREFETCH_BYTES=1"]
    seeds = range(args.seed, args.seed + args.count)
    units = {seed: generate.make_unit(seed) for seed in seeds}
    if args.hazards:
        session.toolchain.flags.append(hazards.OTHER_BUILD)
        for seed, unit in units.items():
            hazards.add_hazards(unit, seed)
    samples = [Sample(units[seed], session.toolchain.work / f"seed{seed}.cu") for seed in seeds]
    failures = 0
    for name in args.stages:
        results = STAGES[name](session, samples)
        for sample, problems in zip(samples, results):
            for problem in problems:
                print(f"{sample.source.stem}: {problem}", flush=True)
            if problems and args.minimise:
                args.minimise.mkdir(parents=True, exist_ok=True)
                smallest = minimise(session, STAGES[name], sample).source
                (args.minimise / f"{name}_{sample.source.name}").write_text(smallest.read_text())
        print(f"{name}: {results.count([])} of {len(samples)} programs agree", flush=True)
        failures += len(samples) - results.count([])
    return failures == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stages", nargs="+", choices=STAGES)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--hazards", action="store_true")
    parser.add_argument("--minimise", type=Path, metavar="DIR", help="write small failures here")
    add_options(parser)
    return run_script(parser.parse_args(), compare)


if __name__ == "__main__":
    sys.exit(main())
