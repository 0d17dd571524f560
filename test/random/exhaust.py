#!/usr/bin/env python3
"""Compares `check` with what `run` finds on every input of small random functions.

A line on which `run` finds a fault must be reported by `check`, or be listed as a
gap. A line on which it finds none must not be reported.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import shapes
from compare import umguard
from guard import Mode
from session import Session, add_options, run_script

#: Scenarios in one file, which share the cost of a parse.
BATCH = 45
VERDICTS = {
    (True, "finding"): "caught",
    (True, "gap"): "faulty and listed",
    (True, "nothing"): "missed",
    (False, "finding"): "false alarms",
    (False, "gap"): "correct and listed",
    (False, "nothing"): "cleared",
}
FAILURES = ("missed", "false alarms")


def judge(session: Session, seeds: range) -> dict[int, str]:
    scenarios = {seed: shapes.draw(seed) for seed in seeds}
    source = session.toolchain.work / f"shapes{seeds[0]}.cu"
    source.write_text(shapes.render(scenarios))
    program = session.toolchain.build([source], source.stem, ["-DRUNNING", "-w"])
    outcome = session.guard.run([program], Mode("twin"), ["--halt-on-error=0"])
    checked = umguard(session, "check", "--format=json", "--no-fixes", source)
    if outcome.status not in (0, 66) or checked.returncode not in (0, 1):
        raise OSError(f"seeds from {seeds[0]}: {outcome.stderr[-300:]}{checked.stderr[-300:]}")
    report = json.loads(checked.stdout)
    faults = {mark.line for mark in outcome.findings}
    findings = {finding["line"] for finding in report["findings"]}
    gaps = {at["line"] for gap in report["incomplete"] for at in [gap, *gap.get("notes", [])]}

    lines = source.read_text().splitlines()
    accesses = [number for number, text in enumerate(lines, 1) if text.endswith(shapes.ACCESS)]
    if strays := (faults | findings) - set(accesses):
        raise OSError(f"seeds from {seeds[0]}: findings on the lines {sorted(strays)}")
    verdicts = {}
    for (seed, scenario), line in zip(scenarios.items(), accesses, strict=True):
        # A function without a body is a gap where it is called.
        near = {line, line - 1} if "unseen" in lines[line - 2] else {line}
        said = "finding" if line in findings else "gap" if gaps & near else "nothing"
        verdicts[seed] = VERDICTS[bool(scenario.faulty) or line in faults, said]
    return verdicts


def compare(session: Session, args: argparse.Namespace) -> bool:
    seeds = range(args.seed, args.seed + args.count)
    batches = [seeds[first:first + BATCH] for first in range(0, len(seeds), BATCH)]
    results = session.map(lambda batch: judge(session, batch), batches)
    verdicts = {seed: verdict for result in results for seed, verdict in result.items()}
    for seed, verdict in verdicts.items():
        if verdict in FAILURES or (session.verbose and "listed" in verdict):
            print(f"seed{seed}: {verdict}")
            if args.keep:
                args.keep.mkdir(parents=True, exist_ok=True)
                (args.keep / f"seed{seed}.cu").write_text(shapes.render({seed: shapes.draw(seed)}))
    counts = Counter(verdicts.values())
    print(", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS.values()))
    return not any(counts[verdict] for verdict in FAILURES)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=10 * BATCH)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each one it names here")
    add_options(parser)
    return run_script(parser.parse_args(), compare)


if __name__ == "__main__":
    sys.exit(main())
