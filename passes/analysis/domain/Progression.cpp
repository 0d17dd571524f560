#include "passes/analysis/domain/Progression.h"

#include "passes/analysis/domain/Integers.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace umguard {

void Progression::add(const Value &V, const Range &Offsets) {
  if (Bounds.empty())
    Phase = V.Offset;
  const std::int64_t Apart = wrappingAdd(V.Offset, -1, Phase);
  Stride = isScale(Apart) ? std::gcd(std::gcd(Stride, V.Scale), Apart) : 1;
  Bounds = Bounds.unite(Offsets);
}

Value Progression::value(llvm::function_ref<SymbolId(Range)> Name) const {
  if (std::optional<std::int64_t> Only = Bounds.single())
    return Value::address(Base, *Only);
  const std::int64_t Step = std::max<std::int64_t>(Stride, 1);
  return {Value::Affine, static_cast<std::int32_t>(Step), Base,
          Name(Bounds.preimage(Step, Phase % Step)), Phase % Step};
}

Progression &progressionOf(llvm::SmallVectorImpl<Progression> &All,
                           ObjectId Base) {
  auto *At = llvm::partition_point(
      All, [&](const Progression &P) { return P.Base < Base; });
  if (At == All.end() || At->Base != Base)
    At = All.insert(At, Progression{.Base = Base});
  return *At;
}

void limitTargets(llvm::SmallVectorImpl<Progression> &All, ValueTable &Values) {
  auto IsPlain = [&](const Progression &P) {
    return P.Base && !Values.isRelevant(P.Base);
  };
  const std::size_t Before = All.size();
  if (Values.budget().exceeds(Limit::PlainTargets,
                              llvm::count_if(All, IsPlain)))
    llvm::erase_if(All, IsPlain);
  for (; Values.budget().exceeds(Limit::Targets, All.size()); All.pop_back())
    Values.loseTrackOf(Value::address(All.back().Base));
  if (All.size() < Before)
    progressionOf(All, 0) = {0, 1, 0, Range()};
}

} // namespace umguard
