// The PTX of the program's kernels, and what it says of their arguments.

#ifndef UMGUARD_RUNTIME_STATE_KERNELCODE_H
#define UMGUARD_RUNTIME_STATE_KERNELCODE_H

#include "runtime/ptx/Traffic.h"
#include "runtime/stacks/Stack.h"
#include "runtime/state/Emulation.h"
#include "runtime/state/Kernels.h"
#include "runtime/state/Lock.h"
#include "runtime/state/Modules.h"

namespace umguard {

/// Each kernel is read when it is first asked about. The caller serialises all
/// use.
class KernelCode {
public:
  KernelCode(const Emulation &Target, ModuleTable &Modules)
      : Target(Target), Modules(Modules) {}

  /// Reads those that are new with the lock released, which keeps other threads
  /// from waiting for a large module.
  void load(std::span<const Kernel *const> Kernels, int Device,
            RuntimeLock &Held);

  bool hasPtx(const Kernel &Code, int Device) {
    return find(Code, Device).Body;
  }
  /// Nothing without PTX, or without the arguments.
  std::optional<ptx::KnownLaunch> describe(const KernelLaunch &Launch,
                                           int Device);
  /// Null without PTX, or if that cannot be followed.
  const ptx::Traffic *trafficOf(const Kernel &Code, int Device);
  /// Sets how their kernels handle the words of work launched from `Calls`.
  void describeHandling(std::span<PointerArgument> Words, int Device,
                        StackRef Calls);
  /// Whether one of NVIDIA's libraries launches work from there.
  bool isLibrarys(StackRef Calls);
  /// Whether that is a routine which takes no pointer out of its operands. The
  /// lock is released for a new stack.
  bool takesOnlyNumbers(StackRef Calls, RuntimeLock &Held);
  /// Whether kernels that are launched from there may use a pointer that they
  /// load from memory. It may release the lock.
  bool followsPointers(std::span<const Kernel *const> Kernels, int Device,
                       StackRef Calls, RuntimeLock &Held);

private:
  struct Entry {
    std::shared_ptr<ptx::Module> In;
    const ptx::Function *Body = nullptr;
    bool Explored = false;
    std::optional<ptx::Traffic> Traffic;
  };

  unsigned architectureOf(int Device) const;
  Entry &find(const Kernel &Code, int Device);

  const Emulation &Target;
  ModuleTable &Modules;
  /// By kernel and device.
  std::map<std::pair<const Kernel *, int>, Entry> Known;
  std::map<StackRef, bool> FromLibrary, OnNumbers;
};

} // namespace umguard

#endif
