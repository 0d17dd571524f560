"""Compares the footprints of random kernels with what the kernels really do.

Each kernel is written twice, in CUDA for print-footprints and in Python to run.
"""

import argparse
import ast
import itertools
import operator
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

# Expressions are calls and operators that both languages read alike.
CUDA_PRELUDE = """
#define quot(a, b) ((a) / (b))
#define rem(a, b) ((a) % (b))
#define pick(c, a, b) ((c) ? (a) : (b))
#define below(a, b) ((unsigned)(a) < (unsigned)(b))
#define THREAD const int t = threadIdx.x, b = blockIdx.x, bd = blockDim.x, \\
    gd = gridDim.x, i = b * bd + t;
"""
USE = re.compile(r"arg0\[0\]: write \[(.*)\)( overwrites)?( optional)?$", re.M)
# gridDim.x, blockDim.x, a size n, and an m of either sign.
LAUNCHES = list(itertools.product((1, 3), (1, 4), (0, 1, 7, 14), (-3, 0, 2, 5)))

Lines = list[tuple[str, str]]


def quot(a: int, b: int) -> int:
    return abs(a) // b * (1 if a >= 0 else -1)


OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: quot,
}
HELPERS = {
    "quot": quot,
    "rem": lambda a, b: a - quot(a, b) * b,
    "pick": lambda c, a, b: a if c else b,
    "below": lambda a, b: a % 2**32 < b % 2**32,
}


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def value(self, names: list[str], depth: int = 2) -> str:
        choose = self.random.choice
        if depth == 0 or self.random.random() < 0.4:
            return choose([names[-1]] * 6 + names + ["1", "2"])
        a, b = self.value(names, depth - 1), self.value(names, depth - 1)
        k = choose("1234")
        forms = [f"({a} + {b})", f"({a} - {b})"] * 2 + [f"({a} * {b})"]
        forms += [f"({a} * {k})", f"({a} >> 1)", f"({a} & {k})"]
        forms += [f"{f}({a}, {k})" for f in ("quot", "rem")]
        forms += [f"{f}({a}, {b})" for f in ("min", "max")]
        return choose(forms + [f"pick({self.test(names, 0)}, {a}, {b})"])

    def test(self, names: list[str], depth: int = 1) -> str:
        choose = self.random.choice
        if depth and self.random.random() < 0.25:
            return f"({self.test(names)} {choose(['and', 'or'])} {self.test(names)})"
        a = self.value(names, depth)
        b = choose(["n", "m", "n - 1", "1", self.value(names, depth)])
        relation = choose(["<", "<", "<=", ">", ">=", "==", "!="])
        unsigned = [f"below({a}, n)", f"(not below({a}, n))"]
        return choose([f"({a} {relation} {b})"] * 8 + unsigned)

    def loop(self, names: list[str]) -> Lines:
        j, choose = f"j{len(names)}", self.random.choice
        start = choose(["i", "i", "0", self.value(names, 1)])
        end = choose(["n", "n", "m", self.value(names, 1)])
        step = choose(["gd * bd", "gd * bd", "1", "2", "bd", "-1"])
        relation = ">" if step == "-1" else "<"
        header = (
            f"for (int {j} = {start}; {j} {relation} {end}; {j} += {step})",
            f"for {j} in range({start}, {end}, {step}):",
        )
        return self.nest(header, self.block(names + [j], in_loop=True))

    def nest(self, header: tuple[str, str], body: Lines) -> Lines:
        inner = [("  " + cuda, "  " + python) for cuda, python in body]
        return [(header[0] + " {", header[1]), *inner, ("}", "")]

    def statement(self, names: list[str], in_loop: bool, depth: int) -> Lines:
        kind = self.random.random() if depth < 3 and len(names) < 8 else 1
        test = self.test(names)
        branch = (f"if ({test})", f"if {test}:")
        if kind < 0.15:
            jumps = ["return"] + ["break", "continue"] * in_loop
            jump = self.random.choice(jumps)
            return self.nest(branch, [(jump + ";", jump)])
        if kind < 0.4:
            lines = self.nest(branch, self.block(names, in_loop, depth + 1))
            if kind < 0.22:
                other = self.block(names, in_loop, depth + 1)
                lines += self.nest(("else", "else:"), other)
            return lines
        if kind < 0.6:
            return self.loop(names)
        index = self.random.choice([names[-1], self.value(names)])
        return [(f"a[{index}] = 1;", f"a.add({index})")]

    def block(self, names: list[str], in_loop: bool = False, depth: int = 0) -> Lines:
        count = self.random.choice([1, 1, 2])
        return sum((self.statement(names, in_loop, depth) for _ in range(count)), [])


def parse_range(text: str, launch: tuple[int, ...]) -> range:
    for name, value in zip(("gridDim.x", "blockDim.x", "arg1[0]", "arg2[0]"), launch):
        text = text.replace(name, f"({value})")
    tree = ast.parse(text, mode="eval").body
    assert isinstance(tree, ast.Tuple)
    return range(*map(evaluate, tree.elts))


def evaluate(node: ast.expr) -> int:
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](evaluate(node.left), evaluate(node.right))
    if isinstance(node, ast.Call):
        values = list(map(evaluate, node.args))
        return min(values) if ast.unparse(node.func) == "min" else max(values)
    return int(ast.literal_eval(node))


def contradictions(body: Lines, footprint: str) -> Iterator[str]:
    scope: dict[str, Any] = dict(HELPERS)
    source = "".join(f"  {python}\n" for _, python in body)
    exec(f"def kernel(a, n, m, t, b, bd, gd, i):\n{source}", scope)
    use = USE.search(footprint)
    for launch in LAUNCHES:
        gd, bd, n, m = launch
        written: set[int] = set()
        for b, t in itertools.product(range(gd), range(bd)):
            scope["kernel"](written, n, m, t, b, bd, gd, b * bd + t)
        if written and "arg0[0]: write" not in footprint:
            yield f"launch {launch} writes, but no write is listed"
        if use:
            claimed = parse_range(use[1], launch)
            outside = any(index not in claimed for index in written)
            if outside or (use[2] and len(written) != len(claimed)):
                yield f"launch {launch} writes {sorted(written)}, not {claimed}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--kernels", type=int, required=True)
    parser.add_argument("file", type=Path, help="where to write the CUDA source")
    args = parser.parse_args()

    generator = Generator(args.seed)
    bodies = [generator.block(["n", "m", "t", "b", "i"]) for _ in range(args.kernels)]
    texts = ["\n".join(cuda for cuda, _ in body) for body in bodies]
    kernels = (
        f"__global__ void k{number}(char *a, int n, int m) {{ THREAD\n{text}\n}}\n"
        for number, text in enumerate(texts)
    )
    args.file.write_text(CUDA_PRELUDE + "".join(kernels))
    output = subprocess.check_output(["print-footprints", args.file], text=True)
    footprints = output.split("kernel ")[1:]

    failed = False
    for body, text, footprint in zip(bodies, texts, footprints, strict=True):
        for problem in itertools.islice(contradictions(body, footprint), 1):
            print(f"{footprint}{text}\n{problem}\n")
            failed = True
    ranges, overwrites = len(USE.findall(output)), output.count("overwrites")
    print(f"{args.kernels} kernels, {ranges} ranges, {overwrites} overwrites")
    # An analysis that claims nothing cannot be contradicted.
    return int(failed or ranges < args.kernels / 2 or overwrites == 0)


if __name__ == "__main__":
    sys.exit(main())
