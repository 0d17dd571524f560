// A fault in an inline function, whose file GNU addr2line gets wrong, reached
// through a library without symbols.
//
// RUN: standin-nvcc -Xcompiler=-gdwarf-5 %s -o %t
// RUN: exits 66 %umguard-run -- %t 2>&1 | FileCheck %s --implicit-check-not=cudafe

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
