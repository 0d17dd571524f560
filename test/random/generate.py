#!/usr/bin/env python3
"""Prints the random CUDA program of a seed.

A program is drawn with far too many host accesses, and then loses those that the
oracle rejects. What remains is legal by the narrowest of margins. An odd seed
keeps one fault, on a labelled line.
"""

import argparse
import random
import sys
from dataclasses import dataclass

import syntax
from oracle import UNCLEAR, faults_of
from syntax import LEGACY, Statement, Unit

ACCESSES = ("read", "write", "sweep")
WEIGHTS = {
    "launch": 8, "copy": 1, "attach": 2, "read": 7, "write": 3, "sweep": 3, "sync_device": 1,
    "sync_stream": 7, "poll_stream": 1, "sync_event": 3, "download": 1, "record": 4, "wait": 3,
    "swap": 1, "if": 3, "for": 2, "call": 3,
}


@dataclass
class Scope:
    buffers: tuple[str, ...]
    streams: tuple[str, ...]
    events: tuple[str, ...]
    flags: tuple[str, ...]
    #: How many helpers may be called.
    helpers: int


def draw_statement(rng: random.Random, scope: Scope, depth: int) -> Statement:
    kinds = [k for k in WEIGHTS if depth < 2 or k not in ("if", "for")]
    kinds = [k for k in kinds if scope.helpers or k != "call"]
    (kind,) = rng.choices(kinds, [WEIGHTS[k] for k in kinds])
    buffer, other = rng.sample(scope.buffers, 2)
    stream, event, flag = (rng.choice(of) for of in (scope.streams, scope.events, scope.flags))
    amount = str(rng.randint(1, 9))
    operands: dict[str, tuple[str, ...]] = {
        "launch": (buffer, stream, amount),
        "copy": (buffer, stream),
        "attach": (buffer, stream, rng.choice(["Single", "Single", "Host", "Global"])),
        "read": (buffer,),
        "write": (buffer, amount),
        "sweep": (buffer,),
        "sync_stream": (stream,),
        "poll_stream": (stream,),
        "sync_event": (event,),
        "record": (event, stream),
        "wait": (event, stream),
        "swap": (buffer, other),
        "if": (flag,),
        "for": (rng.choice(["2", "3", "3" if depth else "20"]),),
        "call": (str(rng.randrange(scope.helpers or 1)), buffer, other, stream, event, flag),
    }
    sizes = {"if": [rng.randint(1, 4), rng.choice([0, 0, 3])], "for": [rng.randint(2, 6)]}
    blocks = [draw_block(rng, scope, size, depth + 1) for size in sizes.get(kind, [])]
    return Statement(kind, operands.get(kind, ()), blocks)


def draw_block(rng: random.Random, scope: Scope, size: int, depth: int) -> list[Statement]:
    return [draw_statement(rng, scope, depth) for _ in range(size)]


def draw_unit(rng: random.Random) -> Unit:
    first, second, stream, event, flag = syntax.PARAMETERS
    helpers = [
        draw_block(rng, Scope((first, second), (stream,), (event,), (flag,), index), 4, 1)
        for index in range(rng.randint(0, 3))
    ]
    # With fewer streams, more of the syncs are sufficient.
    streams = tuple(rng.sample([*syntax.STREAMS, LEGACY], rng.randint(1, 3)))
    scope = Scope(syntax.BUFFERS, streams, syntax.EVENTS, syntax.FLAGS, len(helpers))
    return Unit(
        draw_block(rng, scope, rng.randint(20, 45), 0),
        helpers,
        {name for name in syntax.STREAMS if rng.random() < 0.4},
        rng.choice(["locals", "locals", "arrays", "members"]),
    )


def settle(unit: Unit, spared: Statement | None) -> None:
    """Removes every faulty statement but `spared`, which gets its label."""
    while True:
        faults = faults_of(unit)
        doomed = [s for s, kind in faults.items() if s is not spared or kind == UNCLEAR]
        if not doomed:
            break
        # Only an access can go without changing the verdict on later statements.
        unit.remove([s for s in doomed if s.kind not in ACCESSES][:1] or doomed)
    for statement in unit.statements():
        statement.breaks = faults.get(statement)


def make_unit(seed: int) -> Unit:
    rng = random.Random(seed)
    while True:
        unit = draw_unit(rng)
        faults = [s for s, kind in faults_of(unit).items() if kind != UNCLEAR]
        spared = rng.choice(faults) if faults and seed % 2 else None
        settle(unit, spared)
        if any(statement.breaks for statement in unit.statements()) == bool(seed % 2):
            return unit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    print(syntax.render(make_unit(parser.parse_args().seed)), end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
