// Work that makes the GPU active: memory is closed, the driver is called, and
// only if that succeeds does the work become pending.

#ifndef UMGUARD_RUNTIME_CORE_LAUNCHES_H
#define UMGUARD_RUNTIME_CORE_LAUNCHES_H

#include "runtime/core/Operation.h"

namespace umguard {

class Launches : Operation {
public:
  using Operation::Operation;

  cu::Result submit(const Submission &Work, Forward Launch);
};

} // namespace umguard

#endif
