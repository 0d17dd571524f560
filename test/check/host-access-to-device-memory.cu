// RUN: %verify %s
// RUN: %verify --platform=full %s
#include "Inputs/prelude.h"

#include <vector>

static __device__ int counter;

void readsAndWrites_bad(int *host) {
  int *p = device();
  p[3] = 1; // expect: host-access-to-device-memory
  *host = *p; // expect: host-access-to-device-memory
  memset(p, 0, 16); // expect: host-access-to-device-memory
}

void kinOfCudaMalloc_bad() {
  int *pitched, *pooled;
  size_t pitch;
  cudaMallocPitch(&pitched, &pitch, 64, 4);
  cudaMallocAsync(&pooled, 64, stream());
  *pitched = 1; // expect: host-access-to-device-memory
  *pooled = 1; // expect: host-access-to-device-memory
}

struct Grid { int *cells; };

void memberOfDeviceStruct_bad() {
  Grid *grid;
  cudaMalloc(&grid, sizeof(Grid));
  cudaMalloc(&grid->cells, 64); // expect: host-access-to-device-memory
}

void oneOptionForgotten_bad(bool unified) {
  int *p = unified ? managed() : device();
  p[0] = 1; // expect: host-access-to-device-memory
}

void touchesOnlyTheManagedOne_ok(bool unified) {
  int *p = unified ? managed() : device();
  const int one = 1;
  if (unified)
    p[0] = one;
  else
    cudaMemcpy(p, &one, sizeof one, cudaMemcpyHostToDevice);
}

void computesAddressesOnly_ok() {
  std::vector<int *> rows;
  int *p = device();
  for (int i = 0; i < 4; ++i)
    rows.push_back(&p[i * 256]);
  for (int *row : rows)
    work<<<1, 256>>>(row);
}

void readsTheHostsShadow_ok(int *host) {
  *host = counter;
  cudaMemcpyToSymbol(counter, host, sizeof(int));
}

static __device__ int table[4];

int throughSymbolAddress_bad() {
  int *p;
  cudaGetSymbolAddress((void **)&p, table);
  return p[1]; // expect: host-access-to-device-memory
}
