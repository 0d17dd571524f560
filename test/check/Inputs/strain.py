"""Prints a program that strains the analysis in one way, and ends with a fault.

    strain.py calls|buried|loops|branches|fanout|recursion SIZE [attaching]

With `attaching`, each launch comes with an attach, which only the interpreter can check.
"""

import sys

shape, size = sys.argv[1], int(sys.argv[2])
functions, body = [], []
innermost = {
    "calls": "work<<<1, 1>>>(p); cudaDeviceSynchronize();",
    "buried": "work<<<1, 1>>>(p); p[1] = 0; cudaDeviceSynchronize();",
}
if shape in innermost:
    functions = [f"void f0(int *p) {{ {innermost[shape]} }}"]
    functions += [f"void f{i}(int *p) {{ f{i - 1}(p); }}" for i in range(1, size)]
    body = [f"f{size - 1}(p);"]
elif shape == "loops":
    body = [f"for (int i{i} = 0; i{i} < n; ++i{i})" for i in range(size)]
    body += ["{ work<<<1, 1>>>(p); cudaDeviceSynchronize(); }"]
elif shape == "branches":
    body = [
        f"cudaStream_t s{i}; cudaStreamCreate(&s{i}); if (rand()) work<<<1, 1, 0, s{i}>>>(p);"
        for i in range(size)
    ]
elif shape == "fanout":
    functions = ["void f0(int *p) { work<<<1, 1>>>(p); }"]
    functions += [f"void f{i}(int *p) {{ f{i - 1}(p); f{i - 1}(p); }}" for i in range(1, size)]
    body = [f"f{size - 1}(p);"]
elif shape == "recursion":
    functions = [f"void f{i}(int *p, int n);" for i in range(size)]
    functions += [
        f"void f{i}(int *p, int n) {{ if (n < 1) return; work<<<1, 1>>>(p);"
        f" f{(i + 1) % size}(p, n - 1); f{(i + 3) % size}(p, n / 2); }}"
        for i in range(size)
    ]
    body = ["f0(p, n);"]

if sys.argv[3:]:
    attach = "cudaStreamAttachMemAsync(0, p, 0, cudaMemAttachGlobal); work<<<"
    functions = [text.replace("work<<<", attach) for text in functions]
print("__global__ void work(int *p) { *p = 1; }", *functions, sep="\n")
print("int main(int n, char **) {", "int *p; cudaMallocManaged(&p, 4);", *body, sep="\n")
print("cudaDeviceSynchronize();", "work<<<1, 1>>>(p);", "return *p;", "}", sep="\n")
