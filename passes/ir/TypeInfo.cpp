#include "passes/ir/TypeInfo.h"

#include "llvm/ADT/STLExtras.h"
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

} // namespace umguard
