#!/usr/bin/env python3
"""Rewrites random programs in bulk, and runs each result on both kinds of device.

Parsing costs more than all else, so many programs share one source file, and the
environment chooses among them. Two files in three have the shapes of hazards.py.
A program that is repaired, or was correct, must print the right sum with no finding.
One whose fault is left must not hang, and must have no other finding.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "gpu"))

import generate  # noqa: E402
import hazards  # noqa: E402
import oracle  # noqa: E402
import syntax  # noqa: E402
from compare import umguard  # noqa: E402
from guard import PORTABLE_MODES, Outcome  # noqa: E402
from session import Session, add_options, run_script  # noqa: E402

#: With a kernel that can cover any length, the buffers get hints too.
ANY_LENGTH = """
__global__ void addAll(int *Values, int Amount, int Count) {
  for (int I = threadIdx.x; I < Count; I += blockDim.x)
    atomicAdd(&Values[I], Amount);
}
#define add addAll
"""


def render(units: dict[int, syntax.Unit]) -> str:
    lines = [syntax.PRELUDE + ANY_LENGTH + next(iter(units.values())).prelude]
    flags = ", ".join(f'input("{flag}")' for flag in syntax.FLAGS)
    cases = []
    for seed, unit in units.items():
        lines += [f"namespace program{seed} {{", syntax.ALLOCATE]
        lines += [*syntax.render_unit(unit, "run"), "}"]
        cases.append(f"case {seed}: program{seed}::run({flags}); break;")
    main = ["start();", 'switch (input("SEED")) {', *cases, "}", 'std::printf("%ld\\n", Sum);']
    return "\n".join([*lines, "int main() {", *syntax.indent(main), "}\n"])


def seeds_left(source: Path, report: str) -> set[int]:
    """The programs in which `rewrite` says that a finding is left."""
    lines = source.read_text().splitlines()
    return {
        int(re.findall(r"namespace program(\d+)", "\n".join(lines[: int(line)]))[-1])
        for line in re.findall(r"\.cu:(\d+):\d+: (?:error|warning): ", report)
    }


def judge(outcome: Outcome, expected: oracle.Machine, is_left: bool) -> str | None:
    rules = {finding.rule for finding in outcome.findings}
    # A kernel that holds up a stream makes the access behind it faulty on every input.
    if is_left and (expected.faults or rules):
        allowed = {*expected.faults.values(), "host-gpu-race", "host-access-while-gpu-active"}
        if rules <= allowed and (rules or outcome.status == 0):
            return None
    elif (outcome.status, outcome.stdout, rules) == (0, f"{expected.total}\n", set()):
        return None
    return f"status {outcome.status}, {sorted(rules)}, {outcome.stdout!r} for {expected.total}"


def try_file(session: Session, number: int, size: int) -> Counter[str]:
    units = {seed: generate.make_unit(seed) for seed in range(number * size, (number + 1) * size)}
    if number % 3:
        for seed, unit in units.items():
            hazards.add_hazards(unit, seed, shape=number)
    folder = session.toolchain.work / f"file{number}"
    folder.mkdir()
    source, out = folder / "programs.cu", folder / "out"
    source.write_text(render(units))
    done = umguard(session, "rewrite", "--explain", source, "-o", out)
    if done.returncode not in (0, 1):
        print(f"file {number}: rewrite exits {done.returncode}: {done.stderr[-300:]}", flush=True)
        return Counter(programs=size, broken=size)
    program = session.toolchain.build([out / source.name], f"programs{number}", [f"-I{out}"])
    left = seeds_left(source, done.stderr)
    counts = Counter(re.findall(r"(?m): edit: .* \[(.*)\]$", done.stderr))
    for seed, unit in units.items():
        is_faulty = any(statement.breaks for statement in unit.statements())
        problems = ["a false alarm"] if seed in left and not is_faulty else []
        machines = [(flags, oracle.simulate(unit, flags)) for flags in oracle.INPUTS]
        # Each input that meets the fault, and of the others one that depends on the seed.
        for index, (flags, expected) in enumerate(machines):
            if problems or not (expected.faults or index == seed // 2 % len(machines)):
                continue
            for mode in PORTABLE_MODES:
                outcome = session.guard.run([program], mode, env={**flags, "SEED": str(seed)})
                if problem := judge(outcome, expected, seed in left):
                    problems.append(f"on {mode} with {flags}: {problem}")
        for problem in problems:
            print(f"file {number}, seed {seed}: {problem}", flush=True)
        counts.update(programs=1, faulty=is_faulty, broken=bool(problems))
        counts.update(repaired=is_faulty and seed not in left)
    return counts


def campaign(session: Session, args: argparse.Namespace) -> bool:
    # The hints that `rewrite` inserts must act on these small buffers too.
    flags = ["-w", "-DUMGUARD_MIN_PREFETCH_BYTES=1", hazards.OTHER_BUILD]
    session.toolchain.flags = [*session.toolchain.flags, *flags]
    total: Counter[str] = Counter()
    for counts in session.map(
        lambda n: Counter[str]() if session.out_of_time() else try_file(session, n, args.size),
        range(args.first, args.first + args.files),
    ):
        total.update(counts)
    print(f"{total.pop('repaired', 0)} of {total.pop('faulty', 0)} faulty programs repaired")
    programs, broken = total.pop("programs", 0), total.pop("broken", 0)
    print("edits:", ", ".join(f"{count} {name}" for name, count in sorted(total.items())))
    print(f"{broken} of {programs} programs broken")
    return programs > 0 and broken == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the number of the first file")
    parser.add_argument("--files", type=int, default=250)
    parser.add_argument("--size", type=int, default=20, help="programs in each file")
    add_options(parser)
    sys.exit(run_script(parser.parse_args(), campaign))
