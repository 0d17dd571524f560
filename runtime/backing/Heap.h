// Carves allocations out of regions. Each starts on a page of its own, so that
// it can be protected alone.

#ifndef UMGUARD_RUNTIME_BACKING_HEAP_H
#define UMGUARD_RUNTIME_BACKING_HEAP_H

#include "runtime/backing/Backing.h"

#include <map>
#include <mutex>
#include <vector>

namespace umguard {

/// The pages of one allocation. A pointer just past its last byte never points
/// into another.
struct Space {
  std::shared_ptr<Region> In;
  Range Pages;
  /// The region holds other allocations too.
  bool Shared = false;
  /// The pages were used before, so they are not zero.
  bool Reused = false;
};

/// Safe to use from any thread. Creating a region may wait for the driver, so
/// nothing that a host function needs may be locked meanwhile.
class Heap {
public:
  explicit Heap(Backing &Store) : Store(Store) {}

  cu::Result take(std::uint64_t Bytes, const Placement &Where, Space &Out);

  /// Lets `take` use the pages again.
  void giveBack(Space Used, cu::Context Owner);

  /// Releases the shared regions of a context, and takes no more from them.
  void abandon(cu::Context Owner);

private:
  struct Pool {
    std::vector<std::shared_ptr<Region>> Slabs;
    /// What is left of the last slab.
    Range Unused;
    /// By size.
    std::multimap<std::uint64_t, Space> Free;
  };

  cu::Result carve(std::uint64_t Bytes, const Placement &Where, Space &Out);

  Backing &Store;
  std::mutex Lock;
  std::map<cu::Context, Pool> Pools;
};

/// False only if `At` is in no region that a heap ever had. It takes no lock,
/// and is cheap enough for every call of `free`.
bool mayBeManaged(Address At);

} // namespace umguard

#endif
