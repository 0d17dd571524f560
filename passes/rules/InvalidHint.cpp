// A hint fails on a range that is empty or is not managed memory. That ends a
// program which checks every call.

#include "passes/rules/support/FatalErrorChecker.h"

namespace umguard {
namespace {

class InvalidHint final : public FatalErrorChecker {
public:
  using FatalErrorChecker::FatalErrorChecker;

private:
  std::optional<Claim> explain(const Failure &Failed) const override {
    const std::string Fails = quoted(Failed.Call) + " fails on ";
    switch (Failed.Why) {
    case Failure::NullHint:
      return Claim{.Message = Fails + "a null pointer"};
    case Failure::EmptyHint:
      return Claim{.Message = Fails + "a range of 0 bytes"};
    case Failure::SometimesEmptyHint:
      return Claim{.Trust = Confidence::may(),
                   .Message = Fails + "a range of 0 bytes"};
    case Failure::LegacyStreamHint:
      return Claim{.Message = Fails + "the legacy default stream"};
    case Failure::UnmanagedHint: {
      Claim New{.Message = Fails + describe(Failed.Object) +
                           ", which is not managed memory"};
      if (Mem.kind(Failed.Object) != ObjectKind::Global)
        New.Notes.push_back(allocationNote(Failed.Object));
      return New;
    }
    default:
      return std::nullopt;
    }
  }
};

} // namespace

RuleDefinition defineInvalidHint() { return RuleDefinition::of<InvalidHint>(); }

} // namespace umguard
