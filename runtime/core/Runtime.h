// The runtime of one process: its state, its rules and its operations.

#ifndef UMGUARD_RUNTIME_CORE_RUNTIME_H
#define UMGUARD_RUNTIME_CORE_RUNTIME_H

#include "runtime/core/Allocator.h"
#include "runtime/core/Graphs.h"
#include "runtime/core/Hints.h"
#include "runtime/core/HostAccesses.h"
#include "runtime/core/Transfers.h"

#include <memory>
#include <optional>

namespace umguard {

class Runtime {
public:
  Runtime(const Options &Opts, Reporter &Reports,
          std::vector<DeviceProbe> Devices, std::unique_ptr<Backing> Chosen)
      : Store(std::move(Chosen)),
        Now({Opts, Opts.platforms()[0], std::move(Devices), Store->Is}, *Store,
            Reports) {}

  const Emulation &target() const { return Now.Target; }
  Reporter &reports() const { return Now.Reports; }

  KernelTable &kernels() { return Kernels; }
  ModuleTable &modules() { return Now.Modules; }
  HostAccesses &accesses() { return Accesses; }
  Ordering &ordering() { return Order; }
  Launches &launches() { return Submitter; }
  DeviceMemory &deviceMemory() { return Capacity; }
  Allocator &allocator() { return Managed; }
  Transfers &transfers() { return Copies; }
  Hints &hints() { return Hinting; }
  HostFunctions &hostFunctions() { return Callbacks; }
  Graphs &graphs() { return Executables; }

  /// A copy of the allocation, live or freed, whose pages hold `At`. A signal
  /// handler may ask while its thread has the lock.
  std::optional<AllocationInfo> find(Address At);

  /// Tells the rules of an event that no operation sees, such as
  /// `&Observer::exiting`.
  void announce(void (Observer::*Event)());

private:
  const std::unique_ptr<Backing> Store;
  State Now;
  Observers Rules{Now};
  KernelTable Kernels;
  HostAccesses Accesses{Now, Rules};
  Ordering Order{Now, Rules};
  Launches Submitter{Now, Rules};
  DeviceMemory Capacity{Now, Rules};
  Allocator Managed{Now, Rules, *Store, Order, Capacity};
  Transfers Copies{Now, Rules, Order, Submitter};
  Hints Hinting{Now, Rules, Order};
  HostFunctions Callbacks{Now, Rules, *Store};
  Graphs Executables{Now, Rules, Order, Submitter, Callbacks};
};

} // namespace umguard

#endif
