// What the tests of the abstract domain share.

#ifndef UMGUARD_TEST_UNIT_ANALYSIS_DOMAINFIXTURE_H
#define UMGUARD_TEST_UNIT_ANALYSIS_DOMAINFIXTURE_H

#include "passes/analysis/domain/Memory.h"

#include "llvm/IR/DataLayout.h"

#include <gtest/gtest.h>
#include <random>

namespace umguard {

class DomainFixture : public testing::Test {
protected:
  Value number(std::int64_t N) const { return Value::constant(N); }
  std::int64_t pick(std::int64_t Low, std::int64_t High) {
    return std::uniform_int_distribution<std::int64_t>(Low, High)(Random);
  }
  Value newObject(ObjectKind Kind = ObjectKind::Managed) {
    return Value::address(
        Mem.name(Digest(Values.freshSymbol()), {.Kind = Kind, .Origin = 1}));
  }
  State newState() { return {{}, PathCondition(Values), Shared(Activity())}; }

  /// Whether `Abstract` allows the number or the address `Concrete`.
  bool allows(const PathCondition &Path, const Value &Abstract,
              const Value &Concrete) const {
    return llvm::any_of(Path.alternatives(Abstract), [&](const Value &One) {
      return One.Is == Value::Affine && One.Base == Concrete.Base &&
             Path.range(One).contains(Concrete.Offset) &&
             (!One.Scale || (Concrete.Offset - One.Offset) % One.Scale == 0);
    });
  }

  Budget Steps{1'000'000'000};
  ValueTable Values{Steps};
  const llvm::DataLayout Layout{""};
  Memory Mem{Values, Layout};
  std::mt19937_64 Random{1};
};

} // namespace umguard

#endif
