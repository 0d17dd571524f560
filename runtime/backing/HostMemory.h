// Host pages that are mapped twice: at the program's addresses, which the
// runtime protects, and in a view of the runtime's own. Data is filled in
// through the view, so no thread ever sees a page half done.

#ifndef UMGUARD_RUNTIME_BACKING_HOSTMEMORY_H
#define UMGUARD_RUNTIME_BACKING_HOSTMEMORY_H

#include "runtime/support/Range.h"

#include <vector>

namespace umguard {

inline constexpr std::uint64_t HugePageBytes = 2 * MiB;

/// Reserves addresses that start on a huge page, and maps nothing. Empty if
/// there are none.
Range reserveAddresses(std::uint64_t Bytes);

class HostMemory {
public:
  HostMemory() = default;
  ~HostMemory() { unmap(); }
  HostMemory(const HostMemory &) = delete;
  HostMemory &operator=(const HostMemory &) = delete;

  /// Replaces the reserved addresses `At` with zeroed pages that have the given
  /// `PROT_*` flags. A forked child inherits neither mapping.
  bool map(Range At, int Protection);

  /// Frees the pages, and leaves their addresses reserved.
  void unmap();

  /// Null once unmapped.
  char *view(Address At) const {
    return View ? View + (At - Pages.Begin) : View;
  }

  /// Asks for huge pages wherever `Part` touches a whole one. They are several
  /// times cheaper to fill and to pin, and cost next to nothing to protect.
  void useHugePages(Range Part);

  /// Pins part of the view for every context, and stops it counting twice
  /// towards the resident size.
  bool pinView(Range Part);
  void unpinView(Range Part) const;

private:
  Range Pages;
  char *View = nullptr;
  /// For each huge page, whether it was asked for.
  std::vector<bool> AskedHuge;
};

} // namespace umguard

#endif
