"""Holds the runtime's tables against a toolkit's headers.

Usage: entry_points.py RUNTIME_SOURCES CUDA_INCLUDE
"""

import re
import sys
from pathlib import Path

runtime, include = map(Path, sys.argv[1:])
sources = "".join(path.read_text() for path in (runtime / "interpose").glob("*.cpp"))
harmless = set(re.findall(r'"(cu\w+)"', (runtime / "interpose/Harmless.def").read_text()))
# These few are replaced in every revision.
own = set(re.findall(r"UMGUARD_ONE_ROW\((cu\w+),", sources))
rows = re.findall(r"\b(ONE|BOTH)\((cu\w+), (\d+), \w*, (?:_pt\w+, )?(\d+),", sources)
hooks = {(name, int(since)): (kind, int(count)) for kind, name, since, count in rows}

typedefs = []
for header in include.glob("cuda*Typedefs.h"):
    # The driver keeps those for programs that were built before CUDA 7.
    current = header.read_text().split("defined(__CUDA_API_VERSION_INTERNAL)")[0]
    typedefs += re.findall(r"\*PFN_(cu\w+?)_v(\d+)(_pt[ds][sz])?\)\s*\((.*?)\);", current, re.S)

problems = [f"{name} is both hooked and harmless" for name, _ in hooks if name in harmless]
for name, version, per_thread, parameters in typedefs:
    if name in harmless or name in own:
        continue
    # Per-thread forms came with CUDA 7, and took over the revision of that day.
    older = [since for hooked, since in hooks if hooked == name and since <= int(version)]
    since = max(older) if older and per_thread and version == "7000" else int(version)
    count = 0 if parameters.strip() in ("", "void") else parameters.count(",") + 1
    if (name, since) not in hooks:
        problems.append(f"{name} of {version} is neither hooked nor harmless")
    elif hooks[name, since][1] != count:
        problems.append(f"{name} of {version} has {count} parameters")
    elif per_thread and hooks[name, since][0] != "BOTH":
        problems.append(f"{name} of {version} has a per-thread form")

lost = (runtime / "driver/Abi.h").read_text().split("isContextLost")[1].split("default:")[0]
errors = re.findall(
    r"/\*\*((?:(?!\*/).)*)\*/\s*CUDA_ERROR_(\w+)\s*= (\d+)", (include / "cuda.h").read_text(), re.S
)
for comment, name, code in errors:
    listed = f"case {code}: // {name}\n" in lost or name in ("ILLEGAL_ADDRESS", "DEINITIALIZED")
    fatal = re.search(r"relaunched|must be[\s*]+reconstructed|uncorrectable|shutting down", comment)
    if listed != bool(fatal):
        problems.append(f"{name} {'ends' if fatal else 'does not end'} its context")

print(*problems, f"{len(typedefs)} entry points, {len(problems)} problems", sep="\n")
sys.exit(bool(problems))
