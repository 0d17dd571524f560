"""Small functions in which it is hard to see whether an access is safe.

Each takes two inputs, `n` and `m`, from ranges that are small enough to try in
full. Nothing here knows whether it has a fault, except for graphs.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

#: Beyond the iterations that the analysis follows one by one.
LARGEST_N = 9
LARGEST_M = 5
#: The only line of a scenario that can be faulty ends in this.
ACCESS = "// access"

PRELUDE = """\
#include <cuda_runtime.h>

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <vector>

__global__ void touch(int *Values) { atomicAdd(Values, 1); }

static int *managed() {
  int *Values;
  cudaMallocManaged(&Values, 64);
  return Values;
}

static cudaStream_t newStream() {
  cudaStream_t Made;
  cudaStreamCreate(&Made);
  return Made;
}

struct Pool {
  int *take() {
    if (Free.empty())
      return managed();
    int *Last = Free.back();
    Free.pop_back();
    return Last;
  }
  std::vector<int *> Free;
};

// Only the program that runs has their bodies.
void unseenWait(cudaStream_t), unseenIdle(cudaStream_t);
int *unseenCopy(int *);
#ifdef RUNNING
void unseenWait(cudaStream_t Stream) { cudaStreamSynchronize(Stream); }
void unseenIdle(cudaStream_t) {}
int *unseenCopy(int *Values) { return Values; }
#endif

// With this, no scenario is checked as following another.
void waitForAll() { cudaDeviceSynchronize(); }
"""


@dataclass
class Scenario:
    """`body` finds managed memory in `Data`."""

    body: list[str]
    helpers: list[str] = field(default_factory=list)
    #: The verdict, where `run` cannot give it.
    faulty: bool | None = None


def number(rng: random.Random, depth: int = 2) -> str:
    """An expression that neither overflows nor divides by zero."""
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(["n", "n", "m", "m", str(rng.randint(1, 6))])
    left, right = number(rng, depth - 1), number(rng, depth - 1)
    divisor = rng.choice(["n", "(m + 1)", "2", "3", "4"])
    return rng.choice([
        f"({left} * {right})", f"({left} + {right})", f"({left} - {right})",
        f"({left} / {divisor})", f"({left} % {divisor})", f"({left} & {right})",
        f"({left} >> m)", "(1 << m)", f"std::min({left}, {right})", f"int({left} * 0.5)",
    ])


def condition(rng: random.Random, subject: str | None = None) -> str:
    test = rng.choice(["<", ">", ">=", "==", "!="])
    return f"{subject or number(rng)} {test} {rng.choice([number(rng, 1), '0', '1', '4'])}"


def conditions(rng: random.Random, _: str) -> Scenario:
    shared = number(rng)
    launches, waits = condition(rng, shared), condition(rng, rng.choice([shared, None]))
    return Scenario([
        f"if ({launches} && {condition(rng)})",
        "  touch<<<1, 1>>>(Data);",
        f"if ({waits} || {condition(rng)})",
        "  cudaDeviceSynchronize();",
        f"*Data = 1; {ACCESS}",
    ])


def wait_loop(rng: random.Random, _: str) -> Scenario:
    count = rng.choice(["n", "n", "n + m", "m > 2 ? n : 4", "(n + 1) / 2"])
    table = rng.choice([
        "std::vector<cudaStream_t> S(Count);",
        "cudaStream_t S[32];",
        "std::unique_ptr<cudaStream_t[]> S(new cudaStream_t[Count]);",
    ])
    launches = rng.choice([
        "for (int I = 0; I < Count; ++I) touch<<<1, 1, 0, S[I]>>>(Data);",
        "for (int I = 0; I < Count; ++I) touch<<<1, 1, 0, S[I]>>>(Data);",
        "for (int I = 1; I < Count; ++I) touch<<<1, 1, 0, S[I]>>>(Data);",
        "for (int I = 0; I < Count; I += 2) touch<<<1, 1, 0, S[I]>>>(Data);",
        "for (int J = 0; J < 3 * m; ++J) touch<<<1, 1, 0, S[J % Count]>>>(Data);",
    ])
    first = rng.choice(["0", "0", "0", "1"])
    end = rng.choice(["Count", "Count", "Count", "Count - 1", "std::min(Count, 6)"])
    wait = rng.choice([
        "cudaStreamSynchronize(S[I]);",
        "cudaStreamSynchronize(S[I]);",
        "cudaStreamSynchronize(S[I]);",
        "while (cudaStreamQuery(S[I]) != cudaSuccess) {}",
        "if (m != 3) cudaStreamSynchronize(S[I]);",
        "if (I != 7) cudaStreamSynchronize(S[I]);",
    ])
    waits = rng.choice([
        f"for (int I = {first}; I < {end}; ++I) {wait}",
        f"for (int I = {first}; I < {end}; I += {rng.choice('1112')}) {wait}",
        f"for (int I = {end} - 1; I >= {first}; --I) {wait}",
    ])
    return Scenario([
        f"const int Count = {count};",
        table,
        "for (int I = 0; I < Count; ++I) cudaStreamCreate(&S[I]);",
        launches,
        waits,
        rng.choice(["", "", "", "cudaStreamSynchronize(S[Count - 1]);"]),
        f"*Data = 1; {ACCESS}",
    ])


def graph(rng: random.Random, name: str) -> Scenario:
    """A host node is safe if edges order it with every kernel."""
    count = rng.randint(3, 6)
    host = rng.randrange(count)
    ancestors: list[set[int]] = []
    body = [
        f"cudaGraph_t Graph; cudaGraphExec_t Exec; cudaGraphNode_t Nodes[{count}];",
        "cudaGraphCreate(&Graph, 0);",
        "void *Arguments[] = {&Data};",
        "cudaKernelNodeParams Kernel = {(void *)touch, dim3(1), dim3(1), 0, Arguments};",
        f"cudaHostNodeParams Host = {{{name}Node, Data}};",
    ]
    for node in range(count):
        parents = [earlier for earlier in range(node) if rng.random() < 0.7]
        ancestors.append(set(parents).union(*(ancestors[parent] for parent in parents)))
        listed = ", ".join(f"Nodes[{parent}]" for parent in parents) or "nullptr"
        kind = "Host" if node == host else "Kernel"
        body.append(
            f"{{ cudaGraphNode_t After[] = {{{listed}}}; "
            f"cudaGraphAdd{kind}Node(&Nodes[{node}], Graph, After, {len(parents)}, &{kind}); }}"
        )
    body += ["cudaGraphInstantiate(&Exec, Graph, 0);", "cudaGraphLaunch(Exec, newStream());"]
    ordered = ancestors[host] | {node for node in range(count) if host in ancestors[node]}
    helper = f"static void {name}Node(void *Data) {{ *(int *)Data = 1; }} {ACCESS}"
    return Scenario(body, [helper], faulty=len(ordered) < count - 1)


def late_access(rng: random.Random, pointer: str) -> list[str]:
    """A launch, perhaps a wait, and a write through `pointer`."""
    wait = rng.choice(["", "cudaDeviceSynchronize();", "if (m) cudaDeviceSynchronize();"])
    return ["touch<<<1, 1>>>(Data);", wait, f"*{pointer} = 1; {ACCESS}"]


def container(rng: random.Random, _: str) -> Scenario:
    item = rng.choice(["managed()", "managed()", "new int", "I == 5 ? managed() : new int"])
    kind, add, get = rng.choice([
        ("std::vector<int *>", "All.push_back({})", "All[m % n]"),
        ("std::vector<int *>", "All.insert(All.begin(), {})", "All.front()"),
        ("std::deque<int *>", "All.push_back({})", "All.back()"),
        ("std::list<int *>", "All.push_back({})", "All.back()"),
        ("std::map<int, int *>", "All[I] = {}", "All.at(n - 1)"),
        ("std::vector<std::pair<int, int *>>", "All.emplace_back(I, {})", "All.back().second"),
    ])
    fill = f"for (int I = 0; I < n; ++I) {add.format(item)};"
    return Scenario([f"{kind} All;", fill, *late_access(rng, get)])


def pool(rng: random.Random, _: str) -> Scenario:
    stock = rng.choice(["Data", "new int"])
    return Scenario([
        "Pool Spare;",
        f"for (int I = 0; I < {rng.choice(['m', 'n', '3'])}; ++I) Spare.Free.push_back({stock});",
        *["Spare.take();"] * rng.randint(0, 2),
        "int *Taken = Spare.take();",
        *late_access(rng, "Taken"),
    ])


def deep_calls(rng: random.Random, name: str) -> Scenario:
    """Each level may launch or wait, before or after it calls lower ones."""
    steps = [
        "", "", "", "touch<<<1, 1>>>(Data);", "cudaDeviceSynchronize();",
        "if (K % 2) touch<<<1, 1>>>(Data);", "if (K > 3) cudaDeviceSynchronize();",
    ]
    depth = rng.randint(4, 12)
    helpers = []
    for level in range(depth):
        lower = f"{name}Level{rng.randint(max(level - 2, 0), max(level - 1, 0))}"
        call = rng.choice([
            f"{lower}(Data, K);", f"{lower}(Data, K + 1);", f"[&] {{ {lower}(Data, K); }}();",
            f"if (K != 4) {lower}(Data, K);", f"(*&{lower})(Data, K / 2);",
        ])
        text = " ".join([rng.choice(steps), call if level else "", rng.choice(steps)])
        helpers.append(f"static void {name}Level{level}(int *Data, int K) {{ {text} }}")
    return Scenario([f"{name}Level{depth - 1}(Data, n);", f"*Data = 1; {ACCESS}"], helpers)


def unseen(rng: random.Random, _: str) -> Scenario:
    return Scenario([
        "cudaStream_t Stream = newStream();",
        "touch<<<1, 1, 0, Stream>>>(Data);",
        rng.choice(["unseenWait(Stream);", "unseenIdle(Stream);", "if (m) unseenWait(Stream);"]),
        f"*{rng.choice(['Data', 'unseenCopy(Data)'])} = 1; {ACCESS}",
    ])


SHAPES: list[Callable[[random.Random, str], Scenario]] = [
    conditions, wait_loop, graph, container, conditions, wait_loop, pool, deep_calls, unseen
]


def draw(seed: int) -> Scenario:
    return SHAPES[seed % len(SHAPES)](random.Random(seed), f"seed{seed}")


def render(scenarios: dict[int, Scenario]) -> str:
    """A library for `check`, or with `RUNNING` a program that tries every input."""
    lines = [PRELUDE]
    calls = []
    for seed, scenario in scenarios.items():
        lines += [*scenario.helpers, f"void seed{seed}(int n, int m) {{"]
        lines += [f"  if (n < 1 || n > {LARGEST_N} || m < 0 || m > {LARGEST_M})", "    return;"]
        body = ["int *Data = managed();", *scenario.body, "cudaDeviceSynchronize();"]
        lines += [*(f"  {line}" for line in body if line), "  cudaFree(Data);", "}", ""]
        if scenario.faulty is None:
            calls.append(f"      seed{seed}(n, m);")
    lines += ["#ifdef RUNNING", "int main() {", f"  for (int n = 1; n <= {LARGEST_N}; ++n)"]
    lines += [f"    for (int m = 0; m <= {LARGEST_M}; ++m) {{", *calls, "    }", "}", "#endif", ""]
    return "\n".join(lines)
