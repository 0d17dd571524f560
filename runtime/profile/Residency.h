// A model of where each managed page would be on a device that pages on demand,
// and of the hints that hold for it.
//
// The CPU's accesses are observed. A kernel's are not: it is taken to touch all
// of every allocation that its arguments reach, so demand paging is an upper
// bound.

#ifndef UMGUARD_RUNTIME_PROFILE_RESIDENCY_H
#define UMGUARD_RUNTIME_PROFILE_RESIDENCY_H

#include "runtime/driver/Abi.h"
#include "runtime/support/RangeMap.h"

namespace umguard {

/// The driver widens a fault to this many bytes.
inline constexpr std::uint64_t FaultGranule = 64 * KiB;

/// Counts of events and of bytes.
struct Traffic {
  std::uint64_t Launches = 0;
  std::uint64_t CpuFaults = 0;
  std::uint64_t DemandToGpu = 0;
  std::uint64_t DemandToHost = 0;
  /// The part of the demand that lies beside a prefetched part of the same
  /// allocation, where a kernel most likely does not go.
  std::uint64_t DemandBesidePrefetch = 0;
  std::uint64_t PrefetchedToGpu = 0;
  std::uint64_t PrefetchedToHost = 0;
  /// Whether or not the data was there already.
  std::uint64_t PrefetchRequested = 0;
  std::uint64_t HintCalls = 0;

  Traffic &operator+=(const Traffic &Other);
  bool operator==(const Traffic &) const = default;
};

/// The values are those of `cudaMemoryAdvise`.
enum class Advice : int {
  SetReadMostly = 1,
  UnsetReadMostly,
  SetPreferredLocation,
  UnsetPreferredLocation,
  SetAccessedBy,
  UnsetAccessedBy,
};

/// Processors are device ordinals, `cu::CpuDevice` or `cu::NoSuchDevice`.
struct RangeHints {
  bool ReadMostly = false;
  int Preferred = cu::NoSuchDevice;
  int LastPrefetch = cu::NoSuchDevice;
  /// Bit `N + 1` stands for processor `N`.
  std::uint64_t AccessedBy = 0;

  static std::uint64_t bit(int Processor) {
    return std::uint64_t(1) << (Processor + 1) % 64;
  }
  /// Whether `Processor` reaches the data in its preferred place, elsewhere.
  bool reachesRemotely(int Processor) const;

  bool operator==(const RangeHints &) const = default;
};

class Residency {
public:
  void advise(Range Pages, Advice What, int Processor);
  /// What holds for all of the pages.
  RangeHints hints(Range Pages) const;

  /// Each returns what it moves.
  Traffic prefetch(Range Pages, int Processor);
  Traffic hostAccess(Range Pages, bool Write);
  Traffic launch(Range Allocation, int Device);

  /// The GPU fills the pages, so they need not be moved there.
  void overwrite(Range Pages);
  void discard(Range Pages);
  void forget(Range Pages) { State.assign(Pages, {}); }

private:
  struct Page {
    /// Neither is set before the first touch.
    bool OnHost = false;
    bool OnGpu = false;
    /// A prefetch asked for it since the CPU last had it alone.
    bool Prefetched = false;
    /// It went to the GPU as `Traffic::DemandBesidePrefetch`.
    bool Beside = false;
    RangeHints Given;

    bool operator==(const Page &) const = default;
  };

  static bool bringToGpu(Page &P);
  static bool bringToHost(Page &P, bool Write);

  RangeMap<Page> State;
};

} // namespace umguard

#endif
