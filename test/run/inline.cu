// A fault in an inline function, reached through a library without symbols.
//
// RUN: standin-nvcc -Xcompiler=-gdwarf-5 %s -o %t
// RUN: exits 66 %umguard-run -- %t 2>&1 | FileCheck %s --implicit-check-not=cudafe
// RUN: exits 66 %umguard-run --symbolizer=llvm-addr2line -- %t 2>&1 | FileCheck %s --check-prefix=EXTERNAL
// EXTERNAL: SUMMARY: umguard: {{.*}}inline.cu:{{[0-9]+}} in Table::clear
// RUN: exits 66 %umguard-run --symbolize=0 -- %t 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: SUMMARY: umguard: host-access-while-gpu-active (inline.cu.tmp+0x{{[0-9a-f]+}})

#include <cstring>

__global__ void idle() {}

struct Table {
  // CHECK: #0 {{(__mem[a-z0-9_]+ .*|\(libc.*\))$}}
  // CHECK: SUMMARY: umguard: {{.*}}inline.cu:[[#@LINE+1]] in Table::clear
  void clear(std::size_t Bytes) { std::memset(Cells, 0, Bytes); }
  int *Cells;
};

int main() {
  Table Grid;
  cudaMallocManaged(&Grid.Cells, 64);
  idle<<<1, 1>>>();
  Grid.clear(64);
}
