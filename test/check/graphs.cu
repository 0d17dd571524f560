// REQUIRES: nvcc
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <vector>

using Node = cudaGraphNode_t;

static __global__ void follow(int **slot) { **slot += 1; }

namespace {
struct Builder {
  Builder() { cudaGraphCreate(&graph, 0); }

  static cudaKernelNodeParams launchOf(void *function, void **arguments) {
    return {function, 1, 1, 0, arguments, nullptr};
  }
  Node kernel(const std::vector<Node> &after = {}) {
    void *arguments[] = {&data};
    const cudaKernelNodeParams launch = launchOf((void *)work, arguments);
    Node made;
    cudaGraphAddKernelNode(&made, graph, after.data(), after.size(), &launch);
    return made;
  }
  Node host(cudaHostFn_t function, const std::vector<Node> &after = {}) {
    const cudaHostNodeParams call{function, data};
    Node made;
    cudaGraphAddHostNode(&made, graph, after.data(), after.size(), &call);
    return made;
  }
  void edge(Node from, Node to) { cudaGraphAddDependencies(graph, &from, &to, nullptr, 1); }
  cudaGraphExec_t instance() const {
    cudaGraphExec_t made;
    cudaGraphInstantiate(&made, graph, 0);
    return made;
  }
  void run() const {
    cudaGraphLaunch(instance(), 0);
    cudaDeviceSynchronize();
  }

  cudaGraph_t graph;
  int *data = managed();
};
} // namespace

#define TOUCH [](void *p) { *(int *)p = 1; }

void behindOnlyOneOfTwo_bad() {
  Builder b;
  const Node first = b.kernel();
  b.kernel();
  b.host(TOUCH, {first}); // expect: host-access-while-gpu-active
  b.run();
}

void edgeUnderAnOption_bad(bool ordered) {
  Builder b;
  const Node host = b.host(TOUCH); // expect: host-access-while-gpu-active
  const Node kernel = b.kernel();
  if (ordered)
    b.edge(host, kernel);
  b.run();
}

void edgeRemoved_bad() {
  Builder b;
  const Node kernel = b.kernel();
  const Node host = b.host(TOUCH, {kernel}); // expect: host-access-while-gpu-active
  cudaGraphRemoveDependencies(b.graph, &kernel, &host, nullptr, 1);
  b.run();
}

void besideAChildGraph_bad() {
  Builder inner, b;
  inner.kernel();
  Node child;
  cudaGraphAddChildGraphNode(&child, b.graph, nullptr, 0, inner.graph);
  b.host(TOUCH); // expect: host-access-while-gpu-active
  b.run();
}

void hostFunctionReplaced_bad() {
  Builder b;
  b.kernel();
  const Node host = b.host([](void *) {});
  const cudaGraphExec_t exec = b.instance();
  const cudaHostNodeParams call{TOUCH, b.data}; // expect: host-access-while-gpu-active
  cudaGraphExecHostNodeSetParams(exec, host, &call);
  cudaGraphLaunch(exec, 0);
}

static void captureTwoBranches(cudaHostFn_t function, bool joinFirst) {
  Builder b;
  const cudaStream_t main = stream(), side = stream();
  const cudaEvent_t link = event();
  cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
  cudaEventRecord(link, main);
  cudaStreamWaitEvent(side, link);
  work<<<1, 1, 0, side>>>(b.data);
  cudaEventRecord(link, side);
  if (joinFirst)
    cudaStreamWaitEvent(main, link);
  cudaLaunchHostFunc(main, function, b.data);
  cudaStreamWaitEvent(main, link);
  cudaStreamEndCapture(main, &b.graph);
  b.run();
}

void capturedBesideAKernel_bad() {
  captureTwoBranches(TOUCH, false); // expect: host-access-while-gpu-active
}

void capturedBehindAKernel_ok() { captureTwoBranches(TOUCH, true); }

void throughAnEmptyNode_ok() {
  Builder b;
  const Node both[] = {b.kernel(), b.kernel()};
  Node join;
  cudaGraphAddEmptyNode(&join, b.graph, both, 2);
  b.kernel({b.host(TOUCH, {join})});
  b.run();
}

void aheadOfAChildGraph_ok() {
  Builder inner, b;
  inner.kernel();
  Node child;
  cudaGraphAddChildGraphNode(&child, b.graph, nullptr, 0, inner.graph);
  b.edge(b.host(TOUCH), child);
  b.run();
}

void chainOfUnknownLength_ok(int steps) {
  Builder b;
  Node last = b.host(TOUCH);
  for (int i = 0; i < steps; ++i)
    last = b.host(TOUCH, {b.kernel({last})});
  b.host(TOUCH, {last});
  b.run();
}

void fanOfUnknownWidth_ok(int width) {
  Builder b;
  std::vector<Node> all;
  for (int i = 0; i < width; ++i)
    all.push_back(b.kernel());
  b.host(TOUCH, all);
  b.run();
}

void oneSideOrTheOther_ok(bool onGpu) {
  Builder b;
  if (onGpu)
    b.kernel();
  else
    b.host(TOUCH);
  b.run();
}

void kernelSwitchedOff_ok() {
  Builder b;
  const Node kernel = b.kernel();
  b.host(TOUCH);
  const cudaGraphExec_t exec = b.instance();
  cudaGraphNodeSetEnabled(exec, kernel, 0);
  cudaGraphLaunch(exec, 0);
}

void onlyTheNewArgumentCounts_bad() {
  Builder b;
  const Node kernel = b.kernel();
  const cudaGraphExec_t exec = b.instance();
  int *next = managed();
  void *arguments[] = {&next};
  const cudaKernelNodeParams launch = Builder::launchOf((void *)work, arguments);
  cudaGraphExecKernelNodeSetParams(exec, kernel, &launch);
  cudaFree(b.data);
  cudaGraphLaunch(exec, 0);
  cudaFree(next);
  cudaGraphLaunch(exec, 0); // expect: use-after-free
}

void pointerReplacedAfterTheCapture_ok() {
  Builder b;
  int **slot = (int **)managed();
  *slot = b.data;
  const cudaStream_t on = stream();
  cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal);
  follow<<<1, 1, 0, on>>>(slot);
  cudaStreamEndCapture(on, &b.graph);
  cudaFree(b.data);
  *slot = managed();
  b.run();
}
