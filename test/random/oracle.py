"""Says what a random program does on a device without concurrent access.

`check` and `run` share one model of CUDA's ordering rules, so their agreement
alone would not test it. This is a second, much simpler one: work is a graph, and
a sync completes a node and its ancestors.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from syntax import BUFFERS, ELEMENTS, FLAGS, LEGACY, PARAMETERS, Statement, Unit

HOST_ACCESS = "host-access-while-gpu-active"
WRONG_STREAM = "wrong-stream-access"
#: CUDA does not say what the statement does, or its result depends on timing.
UNCLEAR = "unclear"

Input = dict[str, str]
INPUTS: list[Input] = [dict(zip(FLAGS, bits)) for bits in itertools.product("01", repeat=2)]


@dataclass(eq=False)
class Work:
    stream: str
    #: All the work that it is ordered behind, and was pending when it was queued.
    behind: set["Work"]
    #: The buffer that a kernel or a copy uses.
    uses: str | None = None
    #: The buffer of an attach, and its new owner.
    attaches: tuple[str, str] | None = None


@dataclass
class Machine:
    unit: Unit
    pending: set[Work] = field(default_factory=set)
    last: dict[str, Work] = field(default_factory=dict)
    #: "Global", "Host" or a stream.
    owners: dict[str, str] = field(default_factory=lambda: dict.fromkeys(BUFFERS, "Global"))
    #: The first element of each buffer, and each of the others.
    values: dict[str, list[int]] = field(default_factory=lambda: {b: [0, 0] for b in BUFFERS})
    total: int = 0
    faults: dict[Statement, str] = field(default_factory=dict)

    def fault(self, statement: Statement, kind: str) -> None:
        if self.faults.get(statement) != UNCLEAR:
            self.faults[statement] = kind

    def covered(self, stream_or_event: str) -> set[Work]:
        last = self.last.get(stream_or_event)
        return ({last} | last.behind) & self.pending if last else set()

    def ahead_of(self, stream: str) -> set[Work]:
        """What new work in the stream waits for."""
        streams = {stream}
        if stream == LEGACY:
            streams |= {w.stream for w in self.pending} - self.unit.non_blocking
        elif stream not in self.unit.non_blocking:
            streams.add(LEGACY)
        return set().union(*map(self.covered, streams))

    def queue(self, stream: str) -> Work:
        work = self.last[stream] = Work(stream, self.ahead_of(stream))
        self.pending.add(work)
        return work

    def complete(self, done: set[Work]) -> None:
        self.owners.update(w.attaches for w in done if w.attaches)
        self.pending = self.pending - done

    def attach_of(self, buffer: str) -> Work | None:
        return next((w for w in self.pending if w.attaches and w.attaches[0] == buffer), None)

    def use(self, statement: Statement, buffer: str, stream: str) -> None:
        work = self.queue(stream)
        work.uses = buffer
        attach = self.attach_of(buffer)
        owner = attach.attaches[1] if attach and attach.attaches else self.owners[buffer]
        if attach and attach not in work.behind:
            self.fault(statement, UNCLEAR)
        elif owner not in ("Global", stream):
            self.fault(statement, WRONG_STREAM if statement.kind == "launch" else UNCLEAR)

    def attach(self, statement: Statement, buffer: str, stream: str, kind: str) -> None:
        users = {w for w in self.pending if w.uses == buffer}
        invalid = kind == "Single" and stream == LEGACY
        if invalid or self.attach_of(buffer) or users - self.ahead_of(stream):
            self.fault(statement, UNCLEAR)
        else:
            self.queue(stream).attaches = (buffer, stream if kind == "Single" else kind)

    def touch(self, statement: Statement, buffer: str) -> list[int]:
        owner = self.owners[buffer]
        active = {w for w in self.pending if w.uses}
        if self.attach_of(buffer):
            self.fault(statement, UNCLEAR)
        elif any(owner in ("Global", w.stream) for w in active):
            self.fault(statement, HOST_ACCESS)
        elif active & self.covered(owner):
            self.fault(statement, UNCLEAR)
        return self.values[buffer]

    def synchronize(self, statement: Statement, stream: str) -> None:
        done = self.ahead_of(stream)
        if stream != LEGACY and done != self.covered(stream):
            # An idle blocking stream may or may not wait for the legacy stream.
            self.fault(statement, UNCLEAR)
        self.complete(done)

    def step(self, statement: Statement, operands: Sequence[str]) -> None:
        match statement.kind, *operands:
            case "launch", buffer, stream, amount:
                self.use(statement, buffer, stream)
                self.values[buffer] = [value + int(amount) for value in self.values[buffer]]
            case "copy", buffer, stream:
                self.use(statement, buffer, stream)
            case "attach", buffer, stream, kind:
                self.attach(statement, buffer, stream, kind)
            case "read", buffer, *_:
                self.total += self.touch(statement, buffer)[0]
            case "write", buffer, amount, *_:
                self.touch(statement, buffer)[0] += int(amount)
            case "sweep", buffer:
                first, rest = self.touch(statement, buffer)
                self.total += first + (ELEMENTS - 1) * rest
                self.values[buffer] = [first + 1, rest + 1]
            case ("sync_device",):
                self.complete(self.pending)
            case ("download",):
                self.synchronize(statement, LEGACY)
            case "sync_stream" | "poll_stream", stream:
                self.synchronize(statement, stream)
            case "sync_event", event:
                self.complete(self.covered(event))
            case "record", event, stream:
                self.last[event] = self.queue(stream)
            case "wait", event, stream:
                self.queue(stream).behind |= self.covered(event)

    def run(self, block: Sequence[Statement], scope: dict[str, str]) -> None:
        for statement in block:
            operands = [scope.get(operand, operand) for operand in statement.operands]
            if statement.kind == "if":
                self.run(statement.blocks[operands[0] == "0"], scope)
            elif statement.kind == "for":
                for _ in range(int(operands[0])):
                    self.run(statement.blocks[0], scope)
            elif statement.kind == "call":
                self.run(self.unit.helpers[int(operands[0])], dict(zip(PARAMETERS, operands[1:])))
            elif statement.kind == "swap":
                scope.update(zip(statement.operands, reversed(operands)))
            else:
                self.step(statement, operands)


def simulate(unit: Unit, flags: Input) -> Machine:
    """Afterwards `total` is what the unit adds to the sum, once it is repaired."""
    machine = Machine(unit)
    machine.run(unit.body, dict(flags))
    machine.total += sum(first for first, _ in machine.values.values())
    return machine


def faults_of(unit: Unit) -> dict[Statement, str]:
    """The statements that go wrong on some input, in the order in which they do."""
    merged = Machine(unit)
    for flags in INPUTS:
        for statement, kind in simulate(unit, flags).faults.items():
            merged.fault(statement, kind)
    return merged.faults
