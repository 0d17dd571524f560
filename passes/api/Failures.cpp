// Calls that fail for want of resources, in programs that recover from that.

#include "passes/api/Effects.h"

#include "llvm/IR/InstrTypes.h"

namespace umguard::api {
namespace {

/// Whether the latest call that could fail did.
struct LatestFailure : PathFact {
  Value Failed;

  bool operator==(const LatestFailure &) const = default;
};

struct FreedInRecovery : PathFact {
  bool Freed = false;

  static constexpr bool KeepsPathsApart = true;
  bool operator==(const FreedInRecovery &) const = default;
};

/// The error that a correct call may still return.
std::optional<std::int64_t> possibleError(const Call &C) {
  using libraries::Handler;
  const libraries::Description &D = C.Described;
  if (!C.Site || !C.Site->getType()->isIntegerTy(32) || !D.usesGpu() ||
      D.Returns != libraries::Returned::Zero)
    return std::nullopt;
  if (D.Launches && D.has(Role::Kernel))
    return InvalidConfiguration;
  if (D.Allocates != libraries::Resource::None ||
      D.HandledBy == Handler::InstantiateGraph ||
      (D.HandledBy == Handler::RegisterHost && D.has(Role::Size)))
    return OutOfMemory;
  return std::nullopt;
}

} // namespace

/// A call that fails does nothing, and leaves a null pointer as its result.
void alsoFailIfHandled(Call &C) {
  const std::optional<std::int64_t> Error = possibleError(C);
  if (!Error ||
      !C.E.recoveries().mayRecover(*Error, C.operand(C.index(Role::Allocated))))
    return;
  // One test of one number tells the two apart, even after they have merged.
  const Value Fails = C.Values.unknown({0, 1});
  C.S.Facts.set(LatestFailure{{}, Fails});
  State &Failed = C.alsoReturn(Value::constant(*Error));
  C.Mem.store(Failed, C.arg(Role::Allocated), Value::constant(0));
  C.setLastError(Failed, *Error);
  std::ignore = Failed.Path.assumeTruth(Fails, true);
  std::ignore = C.S.Path.assumeTruth(Fails, false);
}

void noteFreeInRecovery(Call &C) {
  if (C.S.Path.truth(C.S.Facts.get<LatestFailure>().Failed) == true)
    C.S.Facts.set(FreedInRecovery{{}, true});
}

} // namespace umguard::api
