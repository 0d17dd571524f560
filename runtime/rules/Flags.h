// A *flag* is a value through which the CPU and a running kernel talk:
//
//   *Done = 1;                // The kernel, through a volatile pointer.
//   while (!*Done) {}         // The CPU.
//
// That is no race. The kernel's side is read from its PTX. On the CPU's side an
// atomic or volatile load looks like any other, so it counts as one if its
// source is an atomic's member function, if it stands in a loop that only
// waits, or if it is seen to poll.

#ifndef UMGUARD_RUNTIME_RULES_FLAGS_H
#define UMGUARD_RUNTIME_RULES_FLAGS_H

#include "runtime/ptx/Signals.h"
#include "runtime/rules/Observer.h"

#include <map>
#include <set>

namespace umguard {

/// Needs the runtime's lock.
class Flags {
public:
  enum class Role : std::uint8_t {
    /// The work does not use the bytes as a flag.
    Data,
    Flag,
    /// It may, but it may also use them in other ways.
    Mixed,
    /// It has a kernel whose PTX is missing, or cannot be followed.
    Unknown,
  };

  /// What the CPU has done with managed memory since a launch.
  enum class Contact : std::uint8_t { None, Touched, Synchronised };

  explicit Flags(State &Now) : Now(Now) {}

  /// False if the latest work from `Site` has only ordinary accesses.
  bool maySynchronise(const LaunchSite &Site);
  /// What the bytes of the access are to the latest work from `Site`.
  Role roleIn(const LaunchSite &Site, const Allocation &A,
              const HostAccess &Use);
  /// Whether the work may have told the CPU that earlier writes are complete.
  bool mayPublish(const LaunchSite &Site, Contact Meanwhile);

  /// Whether the instruction stems from a member function of an atomic.
  bool isAtomic(StackRef Calls);
  /// The CPU reads a flag from `Calls`.
  void read(StackRef Calls, Address At, const LaunchSite &From);
  /// Lists the reads of flags that have never shown themselves to be polls.
  void listLoneReads();

private:
  bool maySynchronise(const KernelLaunch &Launch, int Device);
  std::optional<ptx::Signals> signalsOf(const KernelLaunchRef &Launch,
                                        int Device, Range Allocation,
                                        Range Bytes);

  State &Now;
  std::map<std::pair<KernelLaunchRef, Range>, std::optional<ptx::Signals>>
      Known;
  std::map<StackRef, bool> Atomics;
  /// The lines that have read one flag twice while the same work was pending.
  std::set<StackRef> Polls;
  /// The others, with the flags that they have read, and whose those were.
  std::map<StackRef, std::pair<std::set<Address>, const LaunchSite *>> Lone;
};

} // namespace umguard

#endif
