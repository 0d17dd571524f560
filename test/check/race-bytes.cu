// A race is reported where some thread touches the very bytes, and not where they
// merely lie within the kernel's bounds.
//
// RUN: %verify --platform=managed %s
#include "Inputs/prelude.h"

#include <new>

#define KERNEL static __global__ void
#define INDEX (int)(blockIdx.x * blockDim.x + threadIdx.x)

struct Particle {
  int position, speed, id;
};
KERNEL advance(Particle *p, int n) {
  for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
    p[i].position += p[i].speed;
}

void members_bad(int n) {
  auto *p = (Particle *)managed();
  advance<<<32, 128>>>(p, n);
  for (int i = 0; i < n; ++i)
    p[i].id = p[i].speed;
  p[7].speed = 0; // expect: host-gpu-race
  p[0].id = p[n - 1].position; // expect: host-gpu-race
}

KERNEL colour(int *p, int parity) {
  if (INDEX % 2 == parity)
    p[INDEX] = 1;
}
KERNEL everyThird(int *p) { p[3 * INDEX + 1] = 1; }

void strides_bad() {
  int *p = managed(), *q = managed();
  colour<<<4, 256>>>(p, 1);
  everyThird<<<1, 256>>>(q);
  p[100] = 0;
  p[101] = 0; // expect: host-gpu-race
  for (int i = 0; i < 256; ++i)
    q[3 * i] = q[3 * i + 2];
  q[766] = 0; // expect: host-gpu-race
}

KERNEL inside(int *grid, int width, int height) {
  const int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1)
    return;
  grid[y * width + x] += 1;
}

void border_bad() {
  int *grid = managed();
  inside<<<dim3(63, 32), dim3(16, 16)>>>(grid, 1000, 500);
  grid[300 * 1000] = grid[300 * 1000 + 999];
  grid[499 * 1000 + 5] = 0;
  grid[498 * 1000 + 998] = 0; // expect: host-gpu-race
}

KERNEL triangle(int *matrix, int n) {
  for (int column = 0; column != INDEX; ++column)
    matrix[INDEX * n + column] = 0;
}

void lowerTriangle_bad() {
  int *matrix = managed();
  triangle<<<1, 32>>>(matrix, 32);
  matrix[9 * 32 + 9] = 1;
  matrix[9 * 32 + 8] = 1; // expect: host-gpu-race
}

KERNEL backwards(int *p, int last, int step) {
  for (int i = last; i >= 16; i += step)
    p[i] = 1;
}
KERNEL fold(int *p) {
  for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
    if (threadIdx.x < half)
      p[threadIdx.x] += p[threadIdx.x + half];
    __syncthreads();
  }
}

void loops_bad() {
  int *p = managed(), *q = managed();
  backwards<<<1, 1>>>(p, 100, -4);
  fold<<<1, 64>>>(q);
  p[12] = p[18] + q[32];
  p[16] = 0; // expect: host-gpu-race
  q[63] = 0; // expect: host-gpu-race
}

KERNEL perhaps(int *p, int *counter, bool counts) {
  if (counts)
    atomicAdd(counter, 1);
  if (p)
    p[INDEX] = 1;
}

void testsOfArguments_bad(bool counts) {
  int *off = managed(), *on = managed(), *either = managed();
  perhaps<<<1, 32>>>(nullptr, off, false);
  perhaps<<<1, 32>>>(nullptr, on, true);
  perhaps<<<1, 32>>>(nullptr, either, counts);
  *off = 0;
  *on = 0; // expect: host-gpu-race
  if (!counts)
    *either = 0;
}

KERNEL histogram(const int *data, int *bins) { atomicAdd(&bins[data[INDEX]], 1); }
KERNEL gather(const int *index, const int *from, int *to) { to[INDEX] = from[index[INDEX]]; }

void indexFromData_bad() {
  int *bins = managed(), *from = managed();
  histogram<<<1, 32>>>(device(), bins);
  gather<<<1, 32>>>(device(), from, device());
  printf("%d\n", bins[3]); // expect: host-gpu-race
  from[5] = 0; // expect: incomplete
  for (int i = 0; i < 1024; ++i)
    from[i] = 0; // expect: host-gpu-race
}

KERNEL maximum(int *best, int mine) {
  for (int seen = *best, old; mine > seen; seen = old)
    if ((old = atomicCAS(best, seen, mine)) == seen)
      break;
}

int retriedAtomic_bad() {
  int *best = managed();
  maximum<<<1, 32>>>(best, 7);
  return *best; // expect: host-gpu-race
}

static __device__ int sum(const int *p, int low, int high) {
  const int middle = (low + high) / 2;
  return high - low == 1 ? p[low] : sum(p, low, middle) + sum(p, middle, high);
}
KERNEL total(const int *p, int n, int *out) { *out = sum(p, 0, n); }

void recursion_bad() {
  int *p = managed();
  total<<<1, 1>>>(p, 24, device());
  p[24] = p[0];
  p[23] = 0; // expect: host-gpu-race
}

struct Link {
  int value, label;
  Link *next;
};
KERNEL walk(const Link *link, int *out) {
  for (; link; link = link->next)
    *out += link->value;
}

void list_bad() {
  Link *last = nullptr, *head = nullptr;
  for (int i = 0; i < 5; ++i) {
    head = new (managed()) Link{i, 0, head};
    last = last ? last : head;
  }
  walk<<<1, 1>>>(head, device());
  head->label = last->value;
  last->label = head->value;
  last->value = 0; // expect: host-gpu-race
}

KERNEL indirect(void (*function)(int *), int *p) { function(p); }

void callThroughAPointer(void (*function)(int *)) {
  int *p = managed();
  indirect<<<1, 1>>>(function, p);
  *p = 0; // expect: incomplete
}

KERNEL range(int *p, int begin, int end) {
  if (begin + INDEX < end)
    p[begin + INDEX] = 1;
}

void splitInEachRound_ok(int n, int rounds) {
  int *p = managed();
  const int half = n / 2;
  for (int round = 0; round < rounds; ++round) {
    range<<<(n + 255) / 256, 256>>>(p, half, n);
    for (int i = 0; i < half; ++i)
      p[i] = 0;
    cudaDeviceSynchronize();
  }
}

void splitOneOff_bad(int n) {
  int *p = managed();
  range<<<(n + 255) / 256, 256>>>(p, 0, n / 2 + 1);
  for (int i = n / 2; i < n; ++i)
    p[i] = 0; // expect: host-gpu-race
}
