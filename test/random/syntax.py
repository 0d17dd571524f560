"""The shape of a random program, and its text as CUDA."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

BUFFERS = ("A", "B", "C")
STREAMS = ("P", "Q", "R")
EVENTS = ("E", "F")
FLAGS = ("Left", "Right")
LEGACY = "nullptr"
#: What a helper calls its buffers, its stream, its event and its flag.
PARAMETERS = ("First", "Second", "Stream", "Event", "Flag")
ELEMENTS = 32

#: The text of each simple statement, from its operands.
TEMPLATES = {
    "launch": "add<<<1, N, 0, {1}>>>({0}, {2}, N);",
    "copy": "CHECK(cudaMemcpyAsync(Scratch, {0}, 4, cudaMemcpyDeviceToDevice, {1}));",
    "attach": "CHECK(cudaStreamAttachMemAsync({1}, {0}, 0, cudaMemAttach{2}));",
    "read": "Sum += {0}[0];",
    "write": "{0}[0] += {1};",
    "sweep": "for (int I = 0; I < N; ++I) Sum += {0}[I]++;",
    "sync_device": "CHECK(cudaDeviceSynchronize());",
    "sync_stream": "CHECK(cudaStreamSynchronize({0}));",
    "poll_stream": "while (cudaStreamQuery({0}) != cudaSuccess) {{}}",
    "sync_event": "CHECK(cudaEventSynchronize({0}));",
    "download": "CHECK(cudaMemcpy(&Ignored, Scratch, 4, cudaMemcpyDeviceToHost));",
    "record": "CHECK(cudaEventRecord({0}, {1}));",
    "wait": "CHECK(cudaStreamWaitEvent({1}, {0}));",
    "swap": "std::swap({0}, {1});",
}

ALLOCATE = """\
static int *allocate() {
  int *Values;
  CHECK(cudaMallocManaged(&Values, N * sizeof(int)));
  for (int I = 0; I < N; ++I)
    Values[I] = 0;
  return Values;
}
"""

PRELUDE = f"""\
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#define CHECK(Call) do {{ if ((Call) != cudaSuccess) std::abort(); }} while (0)

static int N, Ignored, *Scratch;
static long Sum;

__global__ void add(int *Values, int Amount, int Count) {{
  if (threadIdx.x < Count)
    atomicAdd(&Values[threadIdx.x], Amount);
}}

{ALLOCATE}
static int input(const char *Name) {{
  const char *Text = std::getenv(Name);
  return Text ? std::atoi(Text) : 0;
}}

static void start() {{
  N = {ELEMENTS} + input("EXTRA");
  CHECK(cudaMalloc(&Scratch, 4));
}}
"""


@dataclass(eq=False)
class Statement:
    """A key of `TEMPLATES`, or one of these.

    `if` (flag) has two blocks, `for` (count) has one, and `call` (the index of a
    helper, then its arguments) has none.
    """

    kind: str
    operands: tuple[str, ...] = ()
    blocks: list[list["Statement"]] = field(default_factory=list)
    #: The rule that this statement breaks.
    breaks: str | None = None
    #: Another text with the same effect, in place of that in `TEMPLATES`.
    template: str | None = None


@dataclass
class Unit:
    """A function that owns its buffers, streams and events, and its helpers."""

    body: list[Statement]
    helpers: list[list[Statement]]
    non_blocking: set[str]
    #: Where the handles live: "locals", "arrays" or "members".
    storage: str
    #: What those other texts need.
    prelude: str = ""

    def blocks(self) -> Iterator[list[Statement]]:
        stack = [self.body, *self.helpers]
        while stack:
            block = stack.pop()
            yield block
            stack += [inner for statement in block for inner in statement.blocks]

    def statements(self) -> list[Statement]:
        return [statement for block in self.blocks() for statement in block]

    def remove(self, doomed: Sequence[Statement]) -> None:
        for block in self.blocks():
            block[:] = [statement for statement in block if statement not in doomed]


def declare(storage: str) -> tuple[list[str], dict[str, str]]:
    """The declarations of a unit's handles, and the expression for each."""
    groups = {"int *": BUFFERS, "cudaStream_t ": STREAMS, "cudaEvent_t ": EVENTS}
    if storage == "arrays":
        arrays = dict(zip(groups, ("Buffers", "Streams", "Events")))
        lines = [f"{kind}{arrays[kind]}[{len(names)}];" for kind, names in groups.items()]
        return lines, {
            name: f"{arrays[kind]}[{index}]"
            for kind, names in groups.items()
            for index, name in enumerate(names)
        }
    lines = [f"{kind}{name};" for kind, names in groups.items() for name in names]
    if storage == "locals":
        return lines, {}
    members = {name: f"State.{name}" for names in groups.values() for name in names}
    return [f"struct {{ {' '.join(lines)} }} State;"], members


def indent(lines: Sequence[str]) -> list[str]:
    return [line and f"  {line}" for line in lines]


def render_block(block: Sequence[Statement], unit: str, names: dict[str, str]) -> list[str]:
    lines = []
    for statement in block:
        operands = [names.get(operand, operand) for operand in statement.operands]
        inner = [indent(render_block(b, unit, names)) for b in statement.blocks]
        if statement.kind == "if":
            otherwise = ["} else {", *inner[1]] if inner[1] else []
            lines += [f"if ({operands[0]}) {{", *inner[0], *otherwise, "}"]
        elif statement.kind == "for":
            lines += [f"for (int Round = 0; Round < {operands[0]}; ++Round) {{", *inner[0], "}"]
        elif statement.kind == "call":
            lines.append(f"{unit}Helper{operands[0]}({', '.join(operands[1:])});")
        else:
            label = f" // expect: {statement.breaks}" if statement.breaks else ""
            template = statement.template or TEMPLATES[statement.kind]
            lines.append(template.format(*operands) + label)
    return lines


def render_unit(unit: Unit, name: str) -> list[str]:
    lines = []
    types = ("int *", "int *", "cudaStream_t ", "cudaEvent_t ", "bool ")
    parameters = ", ".join(kind + parameter for kind, parameter in zip(types, PARAMETERS))
    called = {statement.operands[0] for statement in unit.statements() if statement.kind == "call"}
    for index, helper in enumerate(unit.helpers):
        if str(index) in called:
            lines += [f"static void {name}Helper{index}({parameters}) {{"]
            lines += [*indent(render_block(helper, name, {})), "}", ""]
    body, names = declare(unit.storage)
    for handle in (*BUFFERS, *STREAMS, *EVENTS):
        spelt = names.setdefault(handle, handle)
        if handle in BUFFERS:
            body.append(f"{spelt} = allocate();")
        elif handle in EVENTS:
            body.append(f"CHECK(cudaEventCreate(&{spelt}));")
        else:
            flag = "NonBlocking" if handle in unit.non_blocking else "Default"
            body.append(f"CHECK(cudaStreamCreateWithFlags(&{spelt}, cudaStream{flag}));")
    body += ["", *render_block(unit.body, name, names), "", TEMPLATES["sync_device"]]
    for buffer in BUFFERS:
        body += [TEMPLATES["read"].format(names[buffer]), f"CHECK(cudaFree({names[buffer]}));"]
    flags = ", ".join(f"bool {flag}" for flag in FLAGS)
    return [*lines, f"static void {name}({flags}) {{", *indent(body), "}", ""]


def render(unit: Unit) -> str:
    """A program that runs the unit and prints a sum of all that it read.

    Each flag comes from the environment variable of its name.
    """
    lines = [PRELUDE + unit.prelude, *render_unit(unit, "unit0")]
    main = ["start();", *(f'const bool {flag} = input("{flag}");' for flag in FLAGS)]
    main.append(f"unit0({', '.join(FLAGS)});")
    main += ['std::printf("%ld\\n", Sum);', "return 0;"]
    return "\n".join([*lines, "int main() {", *indent(main), "}\n"])
