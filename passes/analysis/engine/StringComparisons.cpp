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

Value codeOfText(llvm::StringRef Literal) {
  return Value::constant(
      static_cast<std::int64_t>(llvm::xxh3_64bits(Literal) >> 16));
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

Value areEqualStrings(const Memory &Mem, const State &S,
                      const Invocation &Call) {
  Digest Key(Value::Choice);
  std::optional<std::string> Literal;
  bool Located = true;
  for (const auto &[Parameter, Operand] :
       llvm::zip(Call.Callee->args(), Call.Arguments)) {
    const std::int64_t Size = Parameter.getDereferenceableBytes();
    const bool IsPlain = Operand.isAddress() && !Operand.Symbol;
    if (!Literal && IsPlain && Call.Arguments.size() == 2 &&
        (Literal = Mem.string(S, Size ? Mem.load(S, Operand) : Operand)))
      continue;
    addOperand(Key, Mem, S, Operand, Size);
    Located &= IsPlain;
  }
  ValueTable &Values = Mem.values();
  const Range Bounds = Literal ? Range() : Range(0, 1);
  const Value Unknown =
      Located ? Values.derived(Key, Bounds) : Values.forgotten(Key, Bounds);
  return Literal ? Arithmetic(Values, S.Path)
                       .compare(llvm::CmpInst::ICMP_EQ, Unknown,
                                codeOfText(*Literal))
                 : Unknown;
}

} // namespace umguard
