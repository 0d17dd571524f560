#include "passes/analysis/engine/Closures.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Function.h"

namespace umguard {

namespace {

/// Null unless `V` is the address of a function with a body.
const llvm::Function *definitionAt(const Memory &Mem, const Value &V) {
  const auto *F = llvm::dyn_cast_or_null<llvm::Function>(Mem.declarationOf(V));
  return F && !F->isDeclaration() ? F : nullptr;
}

/// Whether `V` points to state of the program's, and not to a name or a table.
bool mayBeContext(const Memory &Mem, const Value &V) {
  return V.isAddress() && !Mem.info(V.Base).IsCode && !Mem.isConstant(V.Base);
}

/// A method's `this`. Otherwise C libraries pass the context last, unless the
/// name of an earlier parameter says that it is the one.
std::optional<unsigned> contextParameter(const llvm::Function &F) {
  std::optional<unsigned> Last;
  for (const llvm::Argument &Parameter : F.args()) {
    if (!Parameter.getType()->isPointerTy() || Parameter.hasStructRetAttr())
      continue;
    for (const char *Word :
         {"this", "self", "user", "opaque", "cookie", "priv", "window"})
      if (Parameter.getName().contains_insensitive(Word))
        return Parameter.getArgNo();
    Last = Parameter.getArgNo();
  }
  return Last;
}

Closure bindContext(const Memory &Mem, const llvm::Function &F,
                    const Value &Context) {
  const std::optional<unsigned> Parameter = contextParameter(F);
  if (!Parameter || !mayBeContext(Mem, Context))
    return {&F};
  return {&F, *Parameter, Context};
}

void addVirtualFunctions(const Memory &Mem, const State &S, const Value &Object,
                         std::vector<Closure> &Found) {
  for (unsigned Index = 0;; ++Index) {
    const Value Entry = Mem.virtualFunction(S, Object, Index);
    if (!llvm::isa_and_present<llvm::Function>(Mem.declarationOf(Entry)))
      return;
    if (const llvm::Function *F = definitionAt(Mem, Entry); F && isUserCode(*F))
      Found.emplace_back(bindContext(Mem, *F, Object)).IsMeant =
          F->hasFnAttribute(attr::OverridesSystem);
  }
}

} // namespace

std::vector<Closure> closuresInObject(const Memory &Mem, const State &S,
                                      const Value &Address) {
  std::vector<Closure> Found;
  if (!Address.isAddress() || Mem.info(Address.Base).IsCode)
    return Found;
  for (const Cell &Word : Mem.object(S, Address.Base).Bytes.Cells) {
    const llvm::Value *Held = Mem.declarationOf(Word.Content);
    const llvm::Function *F = definitionAt(Mem, Word.Content);
    if (!Held || Word.Offset < Address.Offset)
      continue;
    const Value Place = Value::address(Address.Base, Word.Offset);
    // A table, or an object that is no more than a callable.
    const bool IsMeant = Mem.kind(Address.Base) == ObjectKind::Global ||
                         Word.Offset - Address.Offset <= FunctionInvokerOffset;
    if (isTypeData(*Held)) {
      addVirtualFunctions(Mem, S, Place, Found);
    } else if (F && isFunctionInvoker(*F)) {
      Found.push_back(
          {F, F->hasStructRetAttr() ? 1U : 0U,
           Value::address(Address.Base, Word.Offset - FunctionInvokerOffset),
           IsMeant});
    } else if (F && isUserCode(*F)) {
      // A pointer to a member takes two words, of which the second is a number.
      const Value Next = Mem.loadAt(S, Place, PointerSize);
      Found.push_back(bindContext(
          Mem, *F,
          Next.isNull() ? Mem.loadAt(S, Place, 2 * PointerSize) : Next));
      Found.back().IsMeant = IsMeant;
    }
  }
  return Found;
}

std::vector<Closure> closuresInArguments(const Memory &Mem, const State &S,
                                         llvm::ArrayRef<Value> Arguments) {
  std::vector<Closure> Found;
  auto IsContext = [&](const Value &V) { return mayBeContext(Mem, V); };
  for (const auto &[Index, Argument] : llvm::enumerate(Arguments)) {
    const llvm::Function *F = definitionAt(Mem, Argument);
    if (!F || !isUserCode(*F)) {
      llvm::append_range(Found, closuresInObject(Mem, S, Argument));
      continue;
    }
    // The context follows the function, or else comes just before it.
    const Value *Context =
        llvm::find_if(Arguments.drop_front(Index), IsContext);
    if (Context != Arguments.end())
      Found.push_back(bindContext(Mem, *F, *Context));
    else
      Found.push_back(
          bindContext(Mem, *F, Index > 0 ? Arguments[Index - 1] : Value()));
  }
  return Found;
}

} // namespace umguard
