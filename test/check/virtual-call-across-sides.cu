// RUN: %verify %s
#include "Inputs/prelude.h"

#include <new>

struct Managed {
  void *operator new(size_t size) {
    void *memory;
    cudaMallocManaged(&memory, size);
    return memory;
  }
  void operator delete(void *memory) { cudaFree(memory); }
};

struct Shape {
  __host__ __device__ virtual int area() const { return 0; }
  __host__ __device__ int twiceTheSide() const { return 2 * side; }
  int side = 2;
};
struct Square : Shape {
  __host__ __device__ int area() const override { return side * side; }
};
struct ManagedSquare : Square, Managed {};
struct Scene {
  Shape **shapes;
  int count;
};

static __device__ int areaOf(const Shape &shape) { return shape.area(); }
static __global__ void measure(const Shape *shape, int *out) { *out = areaOf(*shape); }
static __global__ void measureCopy(Square square, int *out) { *out = areaOf(square); }
static __global__ void measureEach(const Square *all, int *out) { out[threadIdx.x] = areaOf(all[threadIdx.x]); }
static __global__ void measureScene(Scene scene, int *out) {
  for (int i = 0; i < scene.count; ++i)
    *out += scene.shapes[i]->area();
}
static __global__ void useMembers(Shape *shape, int *out) { *out = shape->twiceTheSide() + ++shape->side; }
static __global__ void construct(void *place) { new (place) Square; }
static __global__ void constructEach(Square *all) { new (all + threadIdx.x) Square; }
static __global__ void constructAndMeasure(Shape *place, int *out) {
  if (threadIdx.x == 0)
    new (place) Square;
  __syncthreads();
  *out = place->area();
}
static __global__ void constructOnHeap(Shape **slot) { *slot = new Square; }

void managedOperatorNew_bad() {
  measure<<<1, 1>>>(new ManagedSquare, device()); // expect: virtual-call-across-sides
}

void copiedToTheDevice_bad() {
  const Square square;
  int *copy = device();
  cudaMemcpy(copy, &square, sizeof square, cudaMemcpyHostToDevice);
  measure<<<1, 1>>>((Shape *)copy, device()); // expect: virtual-call-across-sides
}

void passedByValue_bad() {
  measureCopy<<<1, 1>>>(Square(), device()); // expect: virtual-call-across-sides
}

void arrayOfObjects_bad(int n) {
  auto *all = (Square *)managed();
  for (int i = 0; i < n; ++i)
    new (all + i) Square;
  measureEach<<<1, n>>>(all, device()); // expect: virtual-call-across-sides
}

void arrayOfPointers_bad() {
  const Scene scene{(Shape **)managed(), 2};
  scene.shapes[0] = new ManagedSquare;
  scene.shapes[1] = new (managed()) Shape;
  measureScene<<<1, 1>>>(scene, device()); // expect: virtual-call-across-sides
}

int hostCallsWhatAKernelMade_bad() {
  auto *shape = (Shape *)managed();
  construct<<<1, 1>>>(shape);
  cudaDeviceSynchronize();
  return shape->area(); // expect: virtual-call-across-sides, incomplete
}

int hostCallsWhatIsOnTheDeviceHeap_bad() {
  auto **slot = (Shape **)managed();
  constructOnHeap<<<1, 1>>>(slot);
  cudaDeviceSynchronize();
  return (*slot)->area(); // expect: virtual-call-across-sides, incomplete
}

int onlyMembers_ok() {
  Shape *shape = new ManagedSquare;
  useMembers<<<1, 1>>>(shape, device());
  cudaDeviceSynchronize();
  return shape->area();
}

int constructedAgainByAKernel_ok(int n) {
  auto *all = (Square *)managed();
  for (int i = 0; i < n; ++i)
    new (all + i) Square;
  constructEach<<<1, n>>>(all);
  measureEach<<<1, n>>>(all, device());
  cudaDeviceSynchronize();
  return all[0].twiceTheSide();
}

void constructedByTheSameKernel_ok() {
  constructAndMeasure<<<1, 32>>>(new ManagedSquare, device());
}

void madeAndUsedOnTheDevice_ok() {
  const Scene scene{(Shape **)managed(), 1};
  constructOnHeap<<<1, 1>>>(scene.shapes);
  measureScene<<<1, 1>>>(scene, device());
}

int constructedAgainByTheHost_ok() {
  int *place = managed();
  construct<<<1, 1>>>(place);
  cudaDeviceSynchronize();
  const Shape *shape = new (place) Square;
  return shape->area();
}
