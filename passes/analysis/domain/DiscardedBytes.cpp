#include "passes/analysis/domain/DiscardedBytes.h"

#include "passes/analysis/domain/Arithmetic.h"

#include "passes/limits/Limits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

#include <utility>

namespace umguard {

void DiscardedBytes::add(const Range &Bytes, Confidence Trust) {
  remove(Bytes);
  if (!Bytes.empty())
    Pieces.push_back({Bytes, Trust});
}

void DiscardedBytes::remove(const Range &Bytes) {
  if (Bytes.empty())
    return;
  for (const auto &[Old, Trust] : std::exchange(Pieces, {})) {
    if (Old.low() < Bytes.low())
      Pieces.push_back({Old.intersect({Range::Min, Bytes.low() - 1}), Trust});
    if (Old.high() > Bytes.high())
      Pieces.push_back({Old.intersect({Bytes.high() + 1, Range::Max}), Trust});
  }
  if (Pieces.size() <= most(Limit::DiscardedPieces))
    return;
  Range Hull = Range::none();
  for (const Piece &Each : Pieces)
    Hull = Hull.unite(Each.Bytes);
  Pieces = {{{Hull.low(), Hull.high()}, Confidence::may()}};
}

void DiscardedBytes::doubt(const Range &Bytes) {
  for (const Piece &Old : std::vector(Pieces))
    add(Old.Bytes.intersect(Bytes), Confidence::may());
}

void DiscardedBytes::write(const Write &New) {
  if (!New.Begin.defined() && !New.End.defined() && New.Size >= New.Stride)
    return remove(New.Bytes);
  for (Write &Old : Writes) {
    Write Wider = New;
    Wider.Bytes = Old.Bytes;
    if (Wider == Old) {
      Old.Bytes = Old.Bytes.unite(New.Bytes);
      return;
    }
  }
  if (Writes.size() < most(Limit::Refills))
    Writes.push_back(New);
  else
    doubt(New.Bytes);
}

bool DiscardedBytes::assumeLeft(ValueTable &Values, PathCondition &Path,
                                const Piece &In, const Value &Byte) const {
  using llvm::Instruction;
  Arithmetic Math(Values, Path);
  auto Less = [&](const Value &A, const Value &B) {
    return Math.compare(llvm::CmpInst::ICMP_SLT, A, B);
  };
  if (!Path.assume(Byte, In.Bytes) ||
      (In.Bytes.high() == Range::Max && End.defined() &&
       !Path.assumeTruth(Less(Byte, End), true)))
    return false;
  return llvm::all_of(Writes, [&](const Write &One) {
    const Value Before = Math.add(Byte, 1);
    llvm::SmallVector<Value, 5> Needs;
    if (One.Bytes.low() > 0)
      Needs.push_back(Less(Value::constant(One.Bytes.low()), Before));
    if (One.Bytes.high() != Range::Max)
      Needs.push_back(Less(Byte, Value::constant(One.Bytes.high() + 1)));
    if (One.Begin.defined())
      Needs.push_back(Less(One.Begin, Before));
    if (One.End.defined())
      Needs.push_back(Less(Byte, One.End));
    if (One.Size < One.Stride)
      Needs.push_back(Less(Math.binary(Instruction::SRem,
                                       Math.add(Byte, One.Stride - One.Phase),
                                       Value::constant(One.Stride), 64),
                           Value::constant(One.Size)));
    Value Reached = Value::constant(1);
    for (const Value &Need : Needs)
      Reached = Math.binary(Instruction::And, Reached, Need, 1);
    return Path.assumeTruth(Reached, false);
  });
}

void DiscardedBytes::intersect(const DiscardedBytes &Other) {
  for (const Piece &Mine : std::exchange(Pieces, {}))
    for (const Piece &Theirs : Other.Pieces)
      if (const Range Both = Mine.Bytes.intersect(Theirs.Bytes); !Both.empty())
        Pieces.push_back({Both, Mine.Trust & Theirs.Trust});
}

Value boundInLoop(ValueTable &Values, const PathCondition &Path,
                  const Value &Offset, ValueTable::Mark SummaryBegan) {
  if (Offset.Is != Value::Affine)
    return {};
  Arithmetic Math(Values, Path);
  for (const auto &[Symbol, Allowed] : Path.constraints()) {
    const SymbolInfo &Test = Values.info(Symbol);
    if (Test.Is != SymbolInfo::Linear ||
        (Test.A != Offset.Symbol && Test.B != Offset.Symbol))
      continue;
    const std::int64_t Own = Test.A == Offset.Symbol ? Test.First : Test.Second;
    const std::int64_t Factor = Offset.Scale / Own;
    const Value Scaled =
        Math.multiply(Value::symbol(Symbol), Value::constant(Factor));
    const Value Rest = Math.binary(llvm::Instruction::Sub, Offset, Scaled, 64);
    if (Values.variesSince(Rest, SummaryBegan))
      continue;
    if (const std::int64_t Most = Allowed.image(Factor, 0).high();
        Most != Range::Max)
      return Math.add(Rest, Most);
    // An iterator stops one step short of what it must not equal.
    if (const auto Holes = Allowed.holes(); !Holes.empty())
      return Math.add(Rest,
                      (Factor * Holes[Factor > 0 ? 0 : Holes.size() - 1]) -
                          std::abs(Offset.Scale));
  }
  return {};
}

} // namespace umguard
