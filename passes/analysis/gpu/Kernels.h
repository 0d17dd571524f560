// Works out what a kernel launch touches.

#ifndef UMGUARD_PASSES_ANALYSIS_GPU_KERNELS_H
#define UMGUARD_PASSES_ANALYSIS_GPU_KERNELS_H

#include "passes/analysis/events/Observer.h"
#include "passes/analysis/events/Target.h"

#include <map>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace umguard {

class KernelModel;
class Program;

/// Analyses each kernel when it is first asked for, as that compiles its file's
/// device code.
class FootprintCache {
public:
  /// `Earlier` may be null. A model that comes from it has no code.
  FootprintCache(Program &Input, KnownFootprints *Earlier)
      : Input(Input), Earlier(Earlier) {}

  /// Null if the kernel has no device code.
  const KernelModel *find(const llvm::Function &Stub);

private:
  Program &Input;
  KnownFootprints *Earlier;
  std::map<const llvm::Function *, std::shared_ptr<const KernelModel>> Known;
};

struct KernelLaunch {
  Value Kernel;
  /// The array of the addresses of the arguments.
  Value Arguments;
  /// Three 32-bit numbers each.
  Contents Grid, Block;
};

/// A launch with a copy of its arguments, as a graph's node holds it. What they
/// point to is read when the graph runs.
class SavedLaunch {
public:
  SavedLaunch(const Memory &Mem, const State &S, KernelLaunch Launch);

  const KernelLaunch &launch() const { return Launch; }
  /// `S`, but with the arguments as they were.
  State restore(State S) const;

private:
  KernelLaunch Launch;
  std::vector<std::pair<ObjectId, Shared<ObjectState>>> Holders;
};

class Kernels {
public:
  /// Without `AllFootprints`, a kernel whose footprint no observer needs is
  /// taken to read and write all that it can reach.
  Kernels(const Target &On, const llvm::Module &Code, Memory &Mem,
          const CallStack &Stack, const Observers &Audience,
          FootprintCache &Footprints, bool AllFootprints);

  /// There is no stream yet for the node of a graph.
  GpuWork describe(const State &S, const KernelLaunch &Launch,
                   const std::optional<StreamSet> &On);
  /// Whether a launch without its footprint has made numbers unknown that the
  /// kernel may leave alone.
  bool lostNumbers() const { return LostNumbers; }
  /// The CPU finds no table in a shared object, so a kernel may have made it.
  void noteMissingTable() { MissedTable |= SkippedFootprint; }
  /// Whether a footprint that was left out would have shown such a thing.
  bool needsAllFootprints() const { return MissedTable; }

private:
  class Binding;

  std::shared_ptr<const LaunchedAccesses> settle(LaunchedAccesses New,
                                                 const DeviceUse &Use);
  const std::string &nameOfKernel(const llvm::Function &Stub);
  bool needsFootprint(const State &S, llvm::ArrayRef<DeviceUse> Reachable,
                      const std::optional<StreamSet> &On) const;

  const Target &Machine;
  Memory &Mem;
  const CallStack &Stack;
  const Observers &Audience;
  FootprintCache &Footprints;
  const bool AllFootprints;
  bool LostNumbers = false;
  bool SkippedFootprint = false;
  bool MissedTable = false;
  /// The `__managed__` and `__device__` variables, by device-side name.
  std::map<std::string, Value> DeviceVariables;
  llvm::DenseMap<const llvm::Function *, std::string> Names;
  /// For each use by the launches from one place, the values that it has had.
  std::map<std::uint64_t, std::vector<std::shared_ptr<const LaunchedAccesses>>>
      Variants;
};

} // namespace umguard

#endif
