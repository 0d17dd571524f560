// Tells pointers to ordinary host memory from numbers that look like them, fast
// enough to be asked about each word of an array.

#ifndef UMGUARD_RUNTIME_STATE_PAGEABLEMEMORY_H
#define UMGUARD_RUNTIME_STATE_PAGEABLEMEMORY_H

#include "runtime/support/Mappings.h"

namespace umguard {

/// The caller serialises all use.
class PageableMemory {
public:
  /// The mapping of ordinary memory that the word points into, or nothing. It
  /// may have been unmapped since. A table of virtual functions does not count,
  /// as a call through it faults on any device.
  Range around(Address Word);
  /// The program may have mapped more since the last question.
  void expire() {
    Current = false;
    Probes = 0;
  }

private:
  Mappings Known;
  bool Current = true;
  unsigned Probes = 0;
};

} // namespace umguard

#endif
