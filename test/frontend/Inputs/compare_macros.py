"""Usage: compare_macros.py UMGUARD NVCC FILE FLAGS...

Writes FILE, which compiles only with the macros of `nvcc --dryrun FLAGS`, and
checks it with that command as its compile database.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

umguard, nvcc, file, *flags = sys.argv[1:]
command = [nvcc, "-c", file, *flags]
Path(file).touch()
steps = subprocess.run(
    [*command, "--dryrun"], check=True, capture_output=True, text=True
).stderr.splitlines()
# The first step that names the file is the host's preprocessor.
words = iter(shlex.split(next(step for step in steps if f'"{file}"' in step)))

optional = """B __CUDACC__ __CUDACC_RDC__ __CLANG_RDC__ __CUDACC_DEBUG__ __CUDA__
    __CUDACC_EXTENDED_LAMBDA__ __CUDACC_RELAXED_CONSTEXPR__
    CUDA_API_PER_THREAD_DEFAULT_STREAM""".split()
macros = dict.fromkeys(optional + ["__clang__"] * file.endswith(".cu"))
for word in words:
    if word[:2] in ("-D", "-U"):
        name, _, value = (word[2:] or next(words)).partition("=")
        macros[name] = (value or "1") if word[1] == "D" else None
assert macros["__NVCC__"] == "1"
# Only nvcc itself knows this one.
del macros["__CUDACC_VER_BUILD__"]

lines = [
    "#define TEXT(...) #__VA_ARGS__",
    "#define VALUE(...) TEXT(__VA_ARGS__)",
]
for name, value in macros.items():
    if value is None:
        lines += [f"#ifdef {name}", f"#error {name}", "#endif"]
    elif name == "__CUDACC__":
        lines += [f"#ifndef {name}", f"#error {name}", "#endif"]
    else:
        lines += [f'static_assert(!__builtin_strcmp(VALUE({name}), "{value}"));']
Path(file).write_text("\n".join([*lines, "int main() {}\n"]))
entry = {"directory": str(Path.cwd()), "file": file, "arguments": command}
Path("compile_commands.json").write_text(json.dumps([entry]))
sys.exit(subprocess.call([umguard, "check", "--fail-on-incomplete", "-p", "."]))
