// The mappings of this process's address space.

#ifndef UMGUARD_RUNTIME_SUPPORT_MAPPINGS_H
#define UMGUARD_RUNTIME_SUPPORT_MAPPINGS_H

#include "runtime/support/Range.h"

#include <string>
#include <vector>

namespace umguard {

struct Mapping {
  Range Bytes;
  /// Its line of /proc/self/maps, from the permissions on.
  std::string Description;

  /// The CPU can read it, and it is not a GPU's.
  bool isOrdinary() const;
};

/// As they were when this was made.
class Mappings {
public:
  Mappings();

  /// An empty one if there is none.
  const Mapping &at(Address Byte) const;
  /// Whether `Pointer` leads to a constant that is the address of host code, as
  /// the first word of an object with virtual functions does.
  bool isFunctionTable(Address Pointer) const;

private:
  /// In the order of their addresses.
  std::vector<Mapping> All;
};

enum class PageState : std::uint8_t { Unmapped, Absent, Resident };

/// Much faster than reading the mappings.
PageState pageStateAt(Address Byte);

} // namespace umguard

#endif
