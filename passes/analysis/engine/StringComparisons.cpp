#include "passes/analysis/engine/StringComparisons.h"

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/xxhash.h"

namespace umguard {

bool comparesStrings(const llvm::Function &F, const FunctionInfo &Info) {
  return isSystem(F) && F.getReturnType()->isIntegerTy(1) &&
         (Info.Name.Base == "operator==" || Info.Name.Base == "operator!=") &&
         concernsStrings(F) &&
         !has(Info.All, Traits::Gpu | Traits::Waits | Traits::Unknown);
}

/// A text's number is `Lead * Tails + Tail`. The lead is one that the program
/// can also test by itself: the first letter of a C string, or the size of a
/// `std::string`.
constexpr std::int64_t Tails = 1 << 30;

static Value codeOf(Arithmetic &Math, const Value &Lead, const Value &Tail) {
  return Math.add(Math.multiply(Lead, Value::constant(Tails)), Tail);
}

Digest nameOfText(const Memory &Mem, const State &S, const Value &Text) {
  Digest Key(Text);
  for (const Value &Address : Mem.targets(S, Text).Addresses)
    Key.add(Mem.object(S, Address.Base).Version);
  return Key;
}

Value matchesLiteral(const Memory &Mem, const State &S, const Value &Text,
                     llvm::StringRef Literal, std::int64_t Length) {
  constexpr std::int64_t SortedLetters = 3;
  const bool IsPrefix = Length <= std::ssize(Literal);
  const bool IsRange = IsPrefix && Length <= SortedLetters;
  const Digest Key(nameOfText(Mem, S, Text), IsPrefix && !IsRange ? Length : 0);
  Arithmetic Math(Mem.values(), S.Path);
  const Value Code = codeOf(Math, Mem.load(S, Text, 1),
                            Mem.values().derived(Key, {0, Tails - 1}));

  // The codes from `First` on, `Count` of them, begin with the same letters.
  std::int64_t First =
      Literal.empty() ? 0 : static_cast<signed char>(Literal.front()) * Tails;
  std::int64_t Count = Tails;
  for (const unsigned char Letter :
       Literal.take_front(SortedLetters).substr(1)) {
    Count /= 256;
    First += Letter * Count;
  }
  if (IsRange || Literal.empty())
    return Length == 0
               ? Value::constant(1)
               : Math.binary(llvm::Instruction::And,
                             Math.compare(llvm::CmpInst::ICMP_SGE, Code,
                                          Value::constant(First)),
                             Math.compare(llvm::CmpInst::ICMP_SLT, Code,
                                          Value::constant(First + Count)),
                             1);
  if (std::ssize(Literal) >= SortedLetters)
    First += static_cast<std::int64_t>(llvm::xxh3_64bits(Literal) % Count);
  return Math.compare(llvm::CmpInst::ICMP_EQ, Code, Value::constant(First));
}

/// Adds all that an operand of `Size` bytes leads to. A string may be a member
/// of an object whose other members change, so only its own words count.
static void addOperand(Digest &Key, const Memory &Mem, const State &S,
                       const Value &Operand, std::int64_t Size) {
  Key.add(Operand);
  llvm::SmallVector<Value, 4> Roots;
  for (std::int64_t At = 0; At < Size; At += PointerSize) {
    const Value Word = Mem.loadAt(S, Operand, At);
    Key.add(Word);
    for (const Value &One : S.Path.alternatives(Word))
      if (One.Base != Operand.Base)
        Roots.push_back(One);
  }
  if (Size == 0)
    Roots.push_back(Operand);
  for (const Value &Address : Mem.reachable(S, Roots))
    Key.add(Mem.object(S, Address.Base).Version);
}

namespace {
/// The two sides of a comparison.
struct Operands {
  Digest Key{Value::Choice};
  /// One side, if it is known, and the other.
  std::optional<std::string> Literal;
  Value Size, Text;
  /// The key stands for the same texts wherever it is met.
  bool Located = true;
};
} // namespace

static Operands operandsOfStrings(const Memory &Mem, const State &S,
                                  const Invocation &Call) {
  Operands Found;
  for (const auto &[Parameter, Operand] :
       llvm::zip(Call.Callee->args(), Call.Arguments)) {
    const std::int64_t Bytes = Parameter.getDereferenceableBytes();
    const bool IsPlain = Operand.isAddress() && !Operand.Symbol;
    if (!Found.Literal && IsPlain && Call.Arguments.size() == 2 &&
        (Found.Literal = Mem.string(S, Bytes ? Mem.load(S, Operand) : Operand)))
      continue;
    addOperand(Found.Key, Mem, S, Operand, Bytes);
    if (Bytes) {
      Found.Text = Mem.load(S, Operand);
      Found.Size = Mem.loadAt(S, Operand, PointerSize);
    }
    Found.Located &= IsPlain;
  }
  return Found;
}

/// A `std::string_view` is passed as its size and its characters.
static Operands operandsOfViews(const Memory &Mem, const State &S,
                                llvm::ArrayRef<Value> Words) {
  Operands Found;
  for (; !Words.empty(); Words = Words.drop_front(2)) {
    const Value &Size = Words[0], &Text = Words[1];
    if (const auto Whole = Mem.string(S, Text);
        !Found.Literal && Whole &&
        Size == Value::constant(std::ssize(*Whole))) {
      Found.Literal = Whole;
      continue;
    }
    Found.Key.add(Digest(Size, nameOfText(Mem, S, Text)));
    Found.Size = Size;
    Found.Text = Text;
    Found.Located &= !Mem.values().isForgotten(Size) &&
                     !Mem.values().isForgotten(Text) &&
                     Text.Is == Value::Affine;
  }
  return Found;
}

Value areEqualStrings(const Memory &Mem, const State &S,
                      const Invocation &Call) {
  const auto [Key, Literal, Size, Text, Located] =
      Call.Arguments.size() == 4 ? operandsOfViews(Mem, S, Call.Arguments)
                                 : operandsOfStrings(Mem, S, Call);
  ValueTable &Values = Mem.values();
  const Range Bounds = Literal ? Range(0, Tails - 1) : Range(0, 1);
  const Value Unknown =
      Located ? Values.derived(Key, Bounds) : Values.forgotten(Key, Bounds);
  if (!Literal)
    return Unknown;
  Arithmetic Math(Values, S.Path);
  const Value Known = Value::constant(std::ssize(*Literal));
  const auto Hash =
      static_cast<std::int64_t>(llvm::xxh3_64bits(*Literal) % Tails);
  const Value Equal = Math.compare(
      llvm::CmpInst::ICMP_EQ,
      codeOf(Math, Located && Size.Is == Value::Affine ? Size : Known, Unknown),
      codeOf(Math, Known, Value::constant(Hash)));
  if (Located && Text.defined())
    Values.noteQuery(nameOfText(Mem, S, Text),
                     {TextQuery::Equals, *Literal, Equal});
  return Equal;
}

} // namespace umguard
