#include "passes/analysis/engine/Counters.h"

#include "llvm/IR/Instruction.h"

namespace umguard {

/// `A - B`, if that is a constant.
static std::optional<std::int64_t> distance(ValueTable &Values,
                                            const PathCondition &Path,
                                            const Value &A, const Value &B) {
  auto IsScalar = [](const Value &V) {
    return V.Is == Value::Affine || V.Is == Value::Choice;
  };
  if (!IsScalar(A) || !IsScalar(B))
    return std::nullopt;
  const Value Difference =
      Arithmetic(Values, Path).binary(llvm::Instruction::Sub, A, B, 64);
  return Difference.isConstant() ? std::optional(Difference.Offset)
                                 : std::nullopt;
}

Counters::Counters(const Memory &Mem, const State &Earlier,
                   const Registers &Before, const State &Now,
                   const Registers &After, llvm::ArrayRef<unsigned> Phis,
                   std::int64_t Iteration) {
  auto Consider = [&](Counter New, const Value &Old, const Value &Current) {
    New.Step = Old == Current
                   ? 0
                   : distance(Mem.values(), Now.Path, Current, Old).value_or(0);
    if (New.Step == 0 || !llvm::isInt<24>(New.Step))
      return;
    New.Start =
        Arithmetic(Mem.values(), Now.Path).add(Current, -New.Step * Iteration);
    All.push_back(New);
  };
  for (unsigned Phi : Phis)
    Consider({.Register = Phi}, Before.get(Phi), After.get(Phi));
  Now.Heap.forEachDifference(
      Earlier.Heap, [&](ObjectId Id, const Shared<ObjectState> &Mine,
                        const Shared<ObjectState> &Theirs) {
        if (!Mine || !Theirs || Mine->IsSummary)
          return;
        const std::vector<Cell> &Old = Theirs->Bytes.Cells;
        for (const Cell &C : Mine->Bytes.Cells)
          if (const auto Twin =
                  std::ranges::lower_bound(Old, C.Offset, {}, &Cell::Offset);
              Twin != Old.end() && Twin->Offset == C.Offset &&
              Twin->Size == C.Size)
            Consider({0, Id, C.Offset, C.Size}, Twin->Content, C.Content);
      });
}

void Counters::apply(Memory &Mem, State &S, Registers &In,
                     const Value &Iteration) const {
  Arithmetic Math(Mem.values(), S.Path);
  for (const Counter &One : All)
    if (One.Object)
      Mem.editBytes(S, One.Object)
          .write(Mem.values(), One.Offset, One.Size, One.at(Math, Iteration));
    else
      In.edit(One.Register) = One.at(Math, Iteration);
}

void Counters::dropReleases(const Memory &Mem) {
  std::erase_if(All, [&](const Counter &One) {
    return One.Object && One.Step < 0 &&
           Mem.kind(One.Object) == ObjectKind::Heap;
  });
}

bool Counters::dropStrays(const Memory &Mem, const State &S,
                          const Registers &In, const Value &Iteration) {
  Arithmetic Math(Mem.values(), S.Path);
  return std::erase_if(All, [&](const Counter &One) {
           const Value Actual =
               One.Object ? Mem.load(S, Value::address(One.Object, One.Offset),
                                     One.Size)
                          : In.get(One.Register);
           return distance(Mem.values(), S.Path, Actual,
                           One.at(Math, Iteration)) != 0;
         }) > 0;
}

} // namespace umguard
