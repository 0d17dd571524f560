// Without concurrent access, most hints fail. That ends a program which checks
// every call and did not ask first.

#include "passes/rules/support/FatalErrorChecker.h"

namespace umguard {
namespace {

class UnguardedHint final : public FatalErrorChecker {
public:
  using FatalErrorChecker::FatalErrorChecker;

  static bool appliesTo(const Target &On) {
    return !On.Profile.ConcurrentAccess;
  }

private:
  std::optional<Claim> explain(const Failure &Failed) const override {
    if (Failed.Why != Failure::UnsupportedHint)
      return std::nullopt;
    return Claim{.Message = quoted(Failed.Call) +
                            " fails without concurrent managed access"};
  }
};

} // namespace

RuleDefinition defineUnguardedHint() {
  return RuleDefinition::of<UnguardedHint>();
}

} // namespace umguard
