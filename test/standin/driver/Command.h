// A piece of work, as a stream or a graph holds it.

#ifndef UMGUARD_TEST_STANDIN_DRIVER_COMMAND_H
#define UMGUARD_TEST_STANDIN_DRIVER_COMMAND_H

#include "test/standin/driver/Context.h"
#include "test/standin/ptx/Module.h"

#include <variant>

namespace standin {

/// Owns a copy of its arguments, which `Params.kernelParams` points into.
struct KernelCommand {
  explicit KernelCommand(const CUDA_KERNEL_NODE_PARAMS &Given);

  CUDA_KERNEL_NODE_PARAMS Params;
  std::shared_ptr<ptx::Launch> Launch;
  std::shared_ptr<std::vector<void *>> Pointers;
};

struct WaitCommand {
  CUevent Event;
};
struct RecordCommand {
  CUevent Event;
};

/// In the order of `CUgraphNodeType`. `std::monostate` is an empty node.
using Command =
    std::variant<KernelCommand, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS,
                 CUDA_HOST_NODE_PARAMS, CUgraph, std::monostate, WaitCommand,
                 RecordCommand>;

Task taskFor(const KernelCommand &Kernel, const CUstream_st &On);
Task taskFor(const CUDA_MEMCPY3D &Copy, const CUstream_st &On);
Task taskFor(const CUDA_MEMSET_NODE_PARAMS &Fill, const CUstream_st &On);
Task taskFor(const CUDA_HOST_NODE_PARAMS &Call, const CUstream_st &On);

/// Queues the command, or adds it to the stream's capture.
void submit(CUstream_st &On, const Command &C);

} // namespace standin

struct CUgraphNode_st {
  bool Enabled = true;
  standin::Command Does = std::monostate();
  std::vector<CUgraphNode> Dependencies;
  /// The node that this one is a copy of.
  CUgraphNode Original = nullptr;
};

struct CUgraph_st {
  std::vector<std::unique_ptr<CUgraphNode_st>> Nodes;

  CUgraphNode add(standin::Command Does, std::span<const CUgraphNode> After);
};

#endif
