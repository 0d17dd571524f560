"""Builds CUDA programs, for a GPU or for the stand-in."""

import functools
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = ("cublas", "cusparse", "cufft", "cusolver", "curand")


class BuildError(Exception):
    pass


@functools.cache
def architecture() -> str:
    """Asks once, since `-arch=native` starts the driver for every file."""
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
        answer = subprocess.run(query, capture_output=True, text=True, check=False)
        if found := re.match(r"(\d+)\.(\d)", answer.stdout):
            return f"-arch=sm_{found[1]}{found[2]}"
    return "-arch=native"


@dataclass
class Toolchain:
    nvcc: str
    work: Path
    flags: Sequence[str] = ()
    #: The folder of the stand-in's libraries; None for a real GPU.
    standin: Path | None = None

    def build(
        self, sources: Sequence[Path], name: str, flags: Sequence[str] = ()
    ) -> Path:
        text = "".join(source.read_text(errors="replace") for source in sources)
        linked = [f"-l{name}" for name in LIBRARIES if f"<{name}" in text]
        if "#include <cuda.h>" in text:
            linked.append("-lcuda")
        target = ["-DSTANDIN"] if self.standin else ["-g", "-ldl", architecture()]
        output = self.work / name
        command: list[str | Path] = [self.nvcc, *flags, "-std=c++17", *target]
        command += [*self.flags, f"-I{ROOT}", f"-I{ROOT}/runtime/include"]
        command += [*sources, *linked, "-o", output]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise BuildError(f"{name} does not compile:\n{done.stdout}{done.stderr}")
        return output

    def build_bundle(self, sources: Sequence[Path], name: str) -> Path:
        """Builds many programs as one, whose argument is the index of a source.

        Nearly all of nvcc's time on a small program goes into CUDA's headers.
        """
        includes: dict[str, None] = {"#include <cstdlib>": None}
        bodies = []
        for index, source in enumerate(sources):
            text = source.read_text()
            includes |= dict.fromkeys(re.findall(r"^#include .*", text, re.M))
            macros = re.findall(r"^#define (\w+)", text, re.M)
            bodies += [f"namespace program{index} {{", f'#include "{source.resolve()}"']
            bodies += ["}", *(f"#undef {macro}" for macro in macros)]
        mains = ", ".join(f"program{index}::main" for index in range(len(sources)))
        bundle = self.work / f"{name}.cu"
        bundle.write_text(
            "\n".join([*includes, *bodies])
            + f"\nint (*const mains[])() = {{{mains}}};\n"
            + "int main(int, char **argv) { return mains[std::atoi(argv[1])](); }\n"
        )
        folders = dict.fromkeys(f"-I{source.resolve().parent}" for source in sources)
        return self.build([bundle], name, [*folders, "-Xcompiler=-Werror=return-type"])


def can_bundle(text: str) -> bool:
    """Whether a program means the same inside a namespace, beside others."""
    alone = r'__managed__|umguard/managed|^void ?\* ?operator new|extern "C"'
    return "int main()" in text and not re.search(alone, text, re.M)
