#include "passes/analysis/events/LaunchedAccesses.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

namespace umguard {
namespace {

/// The first six of a kernel's inputs.
constexpr std::size_t GridSizes = 3;
constexpr std::size_t AllSizes = 6;

/// Reads the bounds of a footprint as values of the program. That relates them
/// to an index of the CPU's, as when the two sides split an array at `n / 2`.
class SymbolicBounds {
public:
  SymbolicBounds(const LaunchedAccesses &Launch, ValueTable &Values,
                 const PathCondition &Path)
      : Launch(Launch), Math(Values, Path), Path(Path) {}

  /// Each is an offset in the object at which the accesses have ended or,
  /// without `Upper`, not yet begun.
  llvm::SmallVector<Value, 2> edges(bool Upper) {
    const auto Number = [&](const LaunchExpr &Leaf) {
      return Path.constant(input(Leaf));
    };
    if (!Launch.Through || !Launch.Through->Range || !Launch.Start.defined() ||
        breaksAssumptions(*Launch.Through->Range, Number))
      return {};
    llvm::SmallVector<Value, 2> All = bounds(
        Upper ? Launch.Through->Range->End : Launch.Through->Range->Begin,
        Upper);
    for (Value &One : All)
      One = Math.add(One, Launch.Start);
    return All;
  }

  std::optional<bool> isAtMost(const Value &A, const Value &B) {
    return Path.truth(Math.compare(llvm::CmpInst::ICMP_SLE, A, B));
  }

  bool excludes(const ByteSpan &Bytes) {
    return llvm::any_of(edges(/*Upper=*/true),
                        [&](const Value &End) {
                          return isAtMost(End, Bytes.Offset) == true;
                        }) ||
           llvm::any_of(edges(/*Upper=*/false), [&](const Value &Begin) {
             return Bytes.Size && isAtMost(Math.add(Bytes.Offset, *Bytes.Size),
                                           Begin) == true;
           });
  }

private:
  Value input(const LaunchExpr &Leaf) const {
    const llvm::ArrayRef<LaunchExpr> All = Launch.Kernel->inputs();
    const auto *Found = llvm::find(All, Leaf);
    return Found == All.end() ? Value() : Launch.Inputs[Found - All.begin()];
  }

  /// Undefined if it depends on an unknown order of two values.
  Value exactly(const LaunchExpr &Expr) {
    if (Expr.Operands.empty())
      return Expr.Op == LaunchExpr::Constant ? Value::constant(Expr.Value)
                                             : input(Expr);
    const Value A = exactly(Expr.Operands[0]);
    const Value B = exactly(Expr.Operands[1]);
    return A.defined() && B.defined() ? apply(Expr.Op, A, B) : Value();
  }

  /// Failing its exact value, each operand of a minimum bounds it from above.
  llvm::SmallVector<Value, 2> bounds(const LaunchExpr &Expr, bool Upper) {
    if (const Value Exact = exactly(Expr); Exact.defined())
      return {Exact};
    if (Expr.Operands.empty())
      return {};
    bool LeftUpper = Upper;
    if (Expr.Op == LaunchExpr::Mul || Expr.Op == LaunchExpr::Div) {
      const std::optional<std::int64_t> Factor =
          Path.constant(exactly(Expr.Operands[1]));
      if (!Factor)
        return {};
      LeftUpper = Upper == (*Factor >= 0);
    }
    llvm::SmallVector<Value, 2> Left = bounds(Expr.Operands[0], LeftUpper);
    const llvm::SmallVector<Value, 2> Right =
        bounds(Expr.Operands[1], Upper != (Expr.Op == LaunchExpr::Sub));
    if (Expr.Op == (Upper ? LaunchExpr::Min : LaunchExpr::Max)) {
      Left.append(Right);
      return Left;
    }
    llvm::SmallVector<Value, 2> All;
    for (const Value &A : Left)
      for (const Value &B : Right)
        if (const Value One = apply(Expr.Op, A, B);
            One.defined() && All.size() < most(Limit::BoundOperands))
          All.push_back(One);
    return All;
  }

  Value apply(LaunchExpr::Kind Op, const Value &A, const Value &B) {
    switch (Op) {
    case LaunchExpr::Add:
      return Math.add(A, B);
    case LaunchExpr::Sub:
      return Math.binary(llvm::Instruction::Sub, A, B, 64);
    case LaunchExpr::Mul:
      return Math.multiply(A, B);
    case LaunchExpr::Div:
      return Math.binary(llvm::Instruction::SDiv, A, B, 64);
    default:
      const std::optional<bool> Ascending = isAtMost(A, B);
      if (!Ascending)
        return {};
      return *Ascending == (Op == LaunchExpr::Min) ? A : B;
    }
  }

  const LaunchedAccesses &Launch;
  Arithmetic Math;
  const PathCondition &Path;
};

/// A size for what the program leaves open: large enough for any constant index
/// that a program is likely to use, and a valid size for a block.
std::int64_t typicalValue(std::size_t Input, const Range &Allowed) {
  const bool IsBlockSize = Input >= GridSizes && Input < AllSizes;
  return std::clamp<std::int64_t>(IsBlockSize ? 256 : 4096, Allowed.low(),
                                  Allowed.high());
}

/// Narrows `Path` to one value of each input, and counts the arguments whose
/// value had to be chosen. Arguments come first, since the grid mostly follows
/// from them.
unsigned chooseInputs(llvm::MutableArrayRef<Value> Inputs,
                      PathCondition &Path) {
  unsigned Chosen = 0;
  for (std::size_t Index = Inputs.size(); Index-- > 0;) {
    Value &Input = Inputs[Index];
    if (Path.constant(Input))
      continue;
    Chosen += Index >= AllSizes;
    const std::int64_t Typical = typicalValue(Index, Path.range(Input));
    if (!Input.defined())
      Input = Value::constant(Typical);
    else if (PathCondition Case = Path;
             Case.assume(Input, Range::exactly(Typical)))
      Path = Case;
  }
  return Chosen;
}

Touches search(const LaunchedAccesses &Launch, llvm::ArrayRef<Value> Inputs,
               const PathCondition &Path, Probe::Kind For,
               const Offsets &Starts, std::int64_t Size) {
  Probe Question{.For = For,
                 .Pointer = Launch.Through ? &Launch.Through->Pointer : nullptr,
                 .Starts = {Starts.Bounds.low(), Starts.Bounds.high()},
                 .Stride = Starts.Stride,
                 .Phase = Starts.Phase,
                 .Size = Size};
  for (auto [Index, Input] : llvm::enumerate(Inputs)) {
    Range Allowed = Path.range(Input);
    if (Index < AllSizes)
      Allowed = Allowed.intersect({1, Index < GridSizes ? Range::Max : 1024});
    Question.Inputs.push_back({Allowed.low(), Allowed.high()});
  }
  return Launch.Kernel->touches(Question);
}

} // namespace

Touches LaunchedAccesses::touches(ValueTable &Values, const PathCondition &Now,
                                  Probe::Kind For,
                                  const ByteSpan &Bytes) const {
  if (!Start.defined() || !Bytes.Offset.defined())
    return Touches::Undecided;
  if (SymbolicBounds(*this, Values, Now).excludes(Bytes))
    return Touches::Never;
  const Value Distance =
      Arithmetic(Values, Now)
          .binary(llvm::Instruction::Sub, Bytes.Offset, Start, 64);
  const Offsets Starts = Offsets::of(Distance, Now);
  const Touches Possibly =
      search(*this, Inputs, Now, For, Starts, Bytes.Size.value_or(Range::Max));
  const bool IsExact = Bytes.Size && Starts.Bounds.low() != Range::Min &&
                       Starts.Bounds.high() < INT32_MAX && Now.constant(Start);
  if (Possibly == Touches::Never || Possibly == Touches::ByData ||
      (Possibly == Touches::Surely && IsExact))
    return Possibly;

  // What is left needs an example, in which the bytes are at one place.
  PathCondition Example = Now;
  llvm::SmallVector<Value, 8> Fixed = Inputs;
  const unsigned Chosen = chooseInputs(Fixed, Example);
  std::optional<std::int64_t> First = Example.constant(Distance);
  // Two arguments may be related in a way that the path does not record.
  if (Starts.Stride && Chosen > 1)
    return Touches::Undecided;
  if (!First && Possibly == Touches::Surely && Now.constant(Start) &&
      Starts.Bounds.low() != Range::Min)
    First = Starts.Bounds.low();
  if (!First)
    return Touches::Undecided;
  const Touches There = search(*this, Fixed, Example, For, Offsets::at(*First),
                               Bytes.Size.value_or(1));
  return std::max(There, Touches::Undecided);
}

bool LaunchedAccesses::mayReach(ValueTable &Values, const Value &End) const {
  PathCondition Example = Path;
  llvm::SmallVector<Value, 8> Fixed = Inputs;
  chooseInputs(Fixed, Example);
  SymbolicBounds Bounds(*this, Values, Example);
  return llvm::none_of(Bounds.edges(/*Upper=*/true), [&](const Value &Edge) {
    return Bounds.isAtMost(End, Edge) == false;
  });
}

Digest LaunchedAccesses::digest() const {
  Digest Key(Kernel, Through.get(), Start);
  for (const Value &Input : Inputs)
    Key.add(Input);
  return Key;
}

} // namespace umguard
