// What the runtime's operations change and its rules read. Whatever only one of
// them needs is a private member of that one.

#ifndef UMGUARD_RUNTIME_STATE_STATE_H
#define UMGUARD_RUNTIME_STATE_STATE_H

#include "runtime/profile/Residency.h"
#include "runtime/report/Reporter.h"
#include "runtime/state/Allocations.h"
#include "runtime/state/Emulation.h"
#include "runtime/state/KernelCode.h"
#include "runtime/state/Lock.h"
#include "runtime/state/Modules.h"
#include "runtime/state/Protection.h"
#include "runtime/state/Schedule.h"
#include "runtime/state/StoredPointers.h"

namespace umguard {

struct State {
  State(Emulation Asked, Backing &Store, Reporter &Reports)
      : Target(std::move(Asked)), Reports(Reports), Queued(Target.Opts.Strict),
        Pages(Target, Store, Reports, Queued, Memory) {}

  /// Does not return if this is an error and the run stops at those.
  void report(const Violation &Seen) const {
    if (Reports.report(Seen) && Target.haltsOnError())
      Reports.halt();
  }

  const Emulation Target;
  Reporter &Reports;
  ModuleTable Modules;

  /// Guards all that follows, and the members of the operations and the rules.
  RuntimeLock Lock;
  KernelCode Code{Target, Modules};
  Schedule Queued;
  AllocationTable Memory;
  Protection Pages;
  StoredPointers Stored{Target, Queued, Memory, Pages};
  Residency Hinted;
};

} // namespace umguard

#endif
