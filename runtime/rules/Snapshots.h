// The runtime cannot see inside a kernel. It proves that one wrote to managed
// memory by comparing the bytes with a copy taken before the launch.

#ifndef UMGUARD_RUNTIME_RULES_SNAPSHOTS_H
#define UMGUARD_RUNTIME_RULES_SNAPSHOTS_H

#include "runtime/rules/Observer.h"
#include "runtime/support/RangeMap.h"

#include <chrono>
#include <map>
#include <vector>

namespace umguard {

/// A snapshot is dropped as soon as anything but pending work could have
/// changed the allocation.
class Snapshots final : public Observer {
public:
  using Observer::Observer;

  /// Keeps a snapshot that exists. Takes none of a large allocation.
  void take(Allocation &A);
  void drop(const Allocation &A) { Contents.erase(A.Memory.Id); }
  void dropAll() { Contents.clear(); }
  bool has(const Allocation &A) const { return Contents.contains(A.Memory.Id); }
  /// False without a snapshot.
  bool changed(Allocation &A, Range Bytes);
  /// Likewise, but gives a kernel that has just started some time to get there.
  bool changesSoon(Allocation &A, Range Bytes);
  /// Whether `changesSoon` has any of its time for the whole run left.
  bool canWait() const { return Patience.count() > 0; }

  void freed(Allocation &A) override { drop(A); }
  void workCompleted() override { dropAll(); }
  void opened(Allocation &A, const HostAccess &Use, Range, Access How) override;
  void willTransfer(Allocation &A, const TransferOperand &Operand) override {
    if (Operand.Write)
      drop(A);
  }

private:
  struct Snapshot {
    std::vector<char> Bytes;
    /// What the CPU's atomic instructions may have changed since.
    RangeMap<bool> Excluded;
  };

  std::map<MemoryId, Snapshot> Contents;
  std::chrono::milliseconds Patience{1000};
};

} // namespace umguard

#endif
