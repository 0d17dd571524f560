// What the run imitates, and with what. It never changes.

#ifndef UMGUARD_RUNTIME_STATE_EMULATION_H
#define UMGUARD_RUNTIME_STATE_EMULATION_H

#include "runtime/backing/Backing.h"
#include "runtime/options/Options.h"

#include <vector>

namespace umguard {

struct Emulation {
  const Options &Opts;
  Platform On;
  std::vector<DeviceProbe> Devices;
  Backing::Traits Store;

  bool checks(Rule Id) const { return Opts.Rules.contains(Id); }
  /// With two copies, the CPU and the GPU cannot both have a page, so under
  /// concurrent access they take turns.
  bool takesTurns() const { return Store.TwoCopies && On.ConcurrentAccess; }
  /// Unless the user says otherwise, only the mapped backing goes on.
  bool haltsOnError() const {
    return !Store.Emulated ||
           (!Opts.goesOn() && Opts.HaltOnError.value_or(Store.TwoCopies));
  }
};

} // namespace umguard

#endif
