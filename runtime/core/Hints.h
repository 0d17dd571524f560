// Prefetch, advise and discard. An emulated backing moves nothing for them: it
// fails them where the platform does, and otherwise records them.

#ifndef UMGUARD_RUNTIME_CORE_HINTS_H
#define UMGUARD_RUNTIME_CORE_HINTS_H

#include "runtime/core/Ordering.h"

#include <optional>
#include <vector>

namespace umguard {

struct Hint {
  const char *Name;
  HintKind Kind;
  /// Advice has no stream.
  std::optional<StreamArgument> On;
  Advice Given = Advice::SetReadMostly;
  bool IsBatch = false;

  struct Target {
    Address At;
    std::size_t Bytes;
    /// A device, or `cu::CpuDevice`.
    int Processor;
  };
  std::vector<Target> Targets = {};
};

class Hints : Operation {
public:
  Hints(State &Now, Observers &Rules, Ordering &Order)
      : Operation(Now, Rules), Order(Order) {}

  cu::Result give(const Hint &Asked, Forward Give);
  /// What holds for the bytes. Nothing if the driver has to answer for them.
  std::optional<RangeHints> query(Range Bytes);

private:
  cu::Result validate(const Hint &Asked, const Hint::Target &T, CallSite By);
  void apply(const Hint &Asked, const Hint::Target &T, CallSite By);

  Ordering &Order;
};

} // namespace umguard

#endif
