// A pointer that takes a way which is not followed gives a gap.
// RUN: %verify --label=managed --platform=managed %s
// RUN: %verify --label=limited %s -- -DLIMITED
#include "Inputs/prelude.h"

#include <unistd.h>

#ifndef LIMITED
static __global__ void far(int *base, long index) { base[index] = 1; }

void throughPipe_bad(const int *ends) {
  int *p = managed(), *back;
  write(ends[1], &p, sizeof p);
  read(ends[0], &back, sizeof back);
  work<<<1, 1>>>(back);
  p[0] = 1; // managed: incomplete
  cudaDeviceSynchronize();
}

void throughText_bad() {
  int *p = managed(), *back;
  char text[32];
  snprintf(text, sizeof text, "%p", p);
  sscanf(text, "%p", &back);
  work<<<1, 1>>>(back);
  p[0] = 1; // managed: incomplete
  cudaDeviceSynchronize();
}

void byDistance_bad() {
  int *p = managed(), *q = managed();
  far<<<1, 1>>>(q, p - q);
  p[0] = 1; // managed: incomplete
  cudaDeviceSynchronize();
}

void withinOne_ok() {
  int *p = managed(), *q = managed(), *end = q + 8;
  far<<<1, 1>>>(q, end - q);
  p[0] = 1;
  cudaDeviceSynchronize();
}
#else
struct Record {
  long tag;
  int *data;
};

void atByteOffset_bad(Record *record, size_t offset) {
  int *p = managed();
  *reinterpret_cast<int **>(reinterpret_cast<char *>(record) + offset) = p; // limited: incomplete
  work<<<1, 1>>>(p);
  record->data[0] = 1;
  cudaDeviceSynchronize();
}

void atAddress_bad(Record *record, size_t offset) {
  int *p = managed();
  *reinterpret_cast<int **>(reinterpret_cast<size_t>(record) + offset) = p; // limited: incomplete
  work<<<1, 1>>>(p);
  record->data[0] = 1;
  cudaDeviceSynchronize();
}
#endif

#ifdef LIMITED
void copiedInHalves_bad() {
  union {
    int *whole;
    unsigned half[2];
  } from{managed()}, to;
  to.half[0] = from.half[0], to.half[1] = from.half[1];
  idle<<<1, 1>>>();
  *to.whole = 1; // limited: host-access-while-gpu-active
  cudaDeviceSynchronize();
}

void shiftedInHalves_bad() {
  const auto address = (unsigned long)managed();
  const unsigned low = address, high = address >> 32;
  idle<<<1, 1>>>();
  *(int *)((unsigned long)high << 32 | low) = 1; // limited: host-access-while-gpu-active
  cudaDeviceSynchronize();
}
#endif
