"""Writes a program shaped like an application, of any size, with one fault.

Each file is a module with containers of managed buffers and a layer of functions.
Every function calls two of the layer below, so the number of call paths doubles
with each layer, while the code grows in step with the number of files.
"""

import random
from pathlib import Path

FUNCTIONS_PER_FILE = 100

HEADER = """\
#pragma once
#include <map>
#include <vector>
struct Field { float *data; int size; };
struct Domain {
  std::vector<Field> fields;
  std::map<int, Field> scratch;
  int steps;
};
Field makeField(int size);
void scale(const Field &field, float factor);
"""

CORE = """\
#include "domain.h"
__global__ void scaleKernel(float *p, float a) { p[threadIdx.x] *= a; }
Field makeField(int size) {
  Field field{nullptr, size};
  cudaMallocManaged(&field.data, size * sizeof(float));
  return field;
}
void scale(const Field &field, float factor) { scaleKernel<<<1, 32>>>(field.data, factor); }
"""

BODIES = [
    """\
  for (const Field &field : d.fields)
    scale(field, {n});
  cudaDeviceSynchronize();
  d.steps += d.fields[0].data[0] > {n};
""",
    """\
  float sum = 0;
  for (const Field &field : d.fields)
    for (int i = 0; i < field.size; ++i)
      sum += field.data[i];
  d.steps += sum > {n};
""",
    """\
  if (!d.scratch.count({n}))
    d.scratch[{n}] = makeField(d.steps + {n});
  scale(d.scratch[{n}], 2);
  cudaDeviceSynchronize();
""",
]
LINES_PER_FILE = FUNCTIONS_PER_FILE * 10


def module(layer: int, chooser: random.Random) -> str:
    text = '#include "domain.h"\n'
    if layer:
        text += "".join(f"void f{layer - 1}_{i}(Domain &);\n" for i in range(FUNCTIONS_PER_FILE))
    for i in range(FUNCTIONS_PER_FILE):
        text += f"void f{layer}_{i}(Domain &d) {{\n" + chooser.choice(BODIES).format(n=i)
        if layer:
            text += f"  f{layer - 1}_{i}(d);\n  if (d.steps > {i})\n"
            text += f"    f{layer - 1}_{chooser.randrange(FUNCTIONS_PER_FILE)}(d);\n"
        text += "}\n"
    return text


def write_application(folder: Path, lines: int, seed: int) -> None:
    """The faulty line is in main.cu, and is labelled."""
    chooser = random.Random(seed)
    layers = max(lines // LINES_PER_FILE, 1)
    folder.mkdir()
    (folder / "domain.h").write_text(HEADER)
    (folder / "core.cu").write_text(CORE)
    for layer in range(layers):
        (folder / f"layer{layer}.cu").write_text(module(layer, chooser))
    tops = [f"f{layers - 1}_{i}" for i in range(FUNCTIONS_PER_FILE)]
    (folder / "main.cu").write_text(
        '#include "domain.h"\n'
        + "".join(f"void {name}(Domain &);\n" for name in tops)
        + "int main(int count, char **) {\n  Domain d{};\n"
        + "  for (int i = 0; i < count; ++i)\n    d.fields.push_back(makeField(32));\n"
        + "".join(f"  {name}(d);\n" for name in tops)
        + "  const Field last = makeField(32);\n  scale(last, 2);\n"
        + "  return last.data[0] > 0; // expect: host-access-while-gpu-active\n}\n"
    )
