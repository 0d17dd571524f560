#include "passes/ir/TypeInfo.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

/// The base of a standard exception, whose type information has no definition
/// in the program.
static StringRef standardBase(StringRef Type) {
  if (!Type.starts_with("_ZTISt") || Type == "_ZTISt9exception")
    return "";
  for (const char *Name :
       {"argument", "domain_", "length_", "out_of", "future_"})
    if (Type.contains(Name))
      return "_ZTISt11logic_error";
  for (const char *Name : {"range_error", "flow_error", "system_error"})
    if (Type.contains(Name))
      return "_ZTISt13runtime_error";
  return "_ZTISt9exception";
}

const llvm::Value *findStandardType(const Module &Code, StringRef Name) {
  for (; !Name.empty(); Name = standardBase(Name))
    if (const GlobalVariable *Found = Code.getNamedGlobal(Name))
      return Found;
  return nullptr;
}

bool derivesFrom(const llvm::Value *Type, const llvm::Value *Base) {
  if (!Type || !Base)
    return false;
  for (StringRef Name = Type->getName(); !Name.empty();
       Name = standardBase(Name))
    if (Name == Base->getName())
      return true;
  const auto *Info = dyn_cast<GlobalVariable>(Type);
  return Info && Info->hasInitializer() &&
         any_of(Info->getInitializer()->operands(),
                [&](const llvm::Value *Field) {
                  return Field->getName().starts_with("_ZTI") &&
                         derivesFrom(Field, Base);
                });
}

SmallVector<BaseStep> stepsToBase(const llvm::Value *Type,
                                  const llvm::Value *Base) {
  const auto *Info = dyn_cast_or_null<GlobalVariable>(Type);
  if (Type == Base || !Info || !Info->hasInitializer())
    return {};
  const Constant &Fields = *Info->getInitializer();
  for (const Use &Field : Fields.operands()) {
    if (!Field->getName().starts_with("_ZTI") || !derivesFrom(Field, Base))
      continue;
    SmallVector<BaseStep> Steps = stepsToBase(Field, Base);
    // Unless it is the only one, a base has its offset and a byte of flags.
    if (const auto *Where = dyn_cast_or_null<ConstantInt>(
            Fields.getAggregateElement(Field.getOperandNo() + 1)))
      Steps.insert(Steps.begin(),
                   {Where->getSExtValue() >> 8, Where->getValue()[0]});
    return Steps;
  }
  return {};
}

bool mayDeriveFrom(const llvm::Value &Type, StringRef Base) {
  const StringRef Name = Base.substr(Base.rfind(':') + 1);
  if (Type.getName().contains(std::to_string(Name.size()) + Name.str()))
    return true;
  const auto &Info = cast<GlobalVariable>(Type);
  if (!Info.hasInitializer())
    return Base.starts_with("std::") || !Info.getName().starts_with("_ZTIS");
  return any_of(Info.getInitializer()->operands(),
                [&](const llvm::Value *Field) {
                  return Field->getName().starts_with("_ZTI") &&
                         mayDeriveFrom(*Field, Base);
                });
}

const GlobalVariable *findLeafTable(const Module &Code, StringRef Class) {
  const auto Table = find_if(Code.globals(), [&](const GlobalVariable &G) {
    return G.getName().starts_with("_ZTV") && G.hasInitializer() &&
           demangle(G.getName()) == "vtable for " + Class.str();
  });
  if (Table == Code.global_end())
    return nullptr;
  // Without virtual bases, it holds an offset, the type, and the functions.
  const Constant &Entries = *Table->getInitializer()->getAggregateElement(0U);
  const Constant *Type = Entries.getAggregateElement(1);
  if (!Type->getName().starts_with("_ZTI") ||
      is_contained(Entries.operand_values(),
                   Code.getFunction("__cxa_pure_virtual")) ||
      any_of(Code.globals(), [&](const GlobalVariable &Other) {
        return &Other != Type && Other.getName().starts_with("_ZTI") &&
               derivesFrom(&Other, Type);
      }))
    return nullptr;
  return &*Table;
}

} // namespace umguard
