// A costly call is passed over, and only what it may have changed is forgotten.
//
// RUN: %verify %s
// RUN: exits 1 umguard check --statistics --no-fixes %s | FileCheck %s
// CHECK: steps of such a recursion
#include <cstdio>
#include <cstdlib>
#include <thread>

__global__ void work(int *p) { *p += 1; }

static bool blocking, verbose = true;
static int rounds = 1;

static void die() {
  blocking = true;
  std::abort();
}

// Its shape is not known, so following this walk would never end.
struct Node {
  int kind, weight;
  Node *left, *middle, *right;
};
static int weigh(const Node *node) {
  if (!node)
    return verbose ? rounds : 0;
  switch (node->kind) {
  case 0:
    return weigh(node->left) + weigh(node->middle) + weigh(node->right);
  case 1:
    return weigh(node->right) + weigh(node->middle) + weigh(node->left);
  case 2:
    return weigh(node->middle) + weigh(node->left) + weigh(node->right);
  case 3:
    die();
  }
  return node->weight;
}

// This thread launches nothing, so the walk meets no work because of it.
static void report() { std::puts("weighing"); }

int main(int argc, char **) {
  if (argc > 9)
    rounds = 2, verbose = !blocking;
  Node *tree;
  if (std::fread(&tree, sizeof tree, 1, stdin) != 1)
    return 1;
  std::thread logger(report);
  const int weight = weigh(tree);
  logger.join();

  int *p;
  cudaMallocManaged(&p, sizeof *p);
  work<<<1, 1>>>(p);
  // Only `die` sets the one, and the walk only reads the other.
  if (blocking || !verbose)
    cudaDeviceSynchronize();
  return *p + weight; // expect: host-access-while-gpu-active
}
