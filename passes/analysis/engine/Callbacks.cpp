#include "passes/analysis/engine/Callbacks.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

namespace umguard {

void Callbacks::noteCall(const State &S, llvm::ArrayRef<Value> Arguments) {
  auto Note = [&](const Value &Address) {
    const ObjectInfo &Info = Mem.info(Address.Base);
    if (Info.IsCode && Info.Declaration)
      SettingUp |= Given.insert(Info.Declaration);
  };
  for (const Value &Argument : Arguments)
    Mem.values().forEachAddress(Argument, [&](const Value &Address) {
      Note(Address);
      if (!Mem.info(Address.Base).IsCode)
        Mem.object(S, Address.Base)
            .Bytes.forEachAddress(Mem.values(), Address.Offset, Range::Max,
                                  Note);
    });
  if (SettingUp && !Stack.enclosing().Thread)
    Ready = S;
}

void Callbacks::noteEventLoop(const State &S) {
  Ready = S;
  SettingUp = false;
}

void Callbacks::addExitHandler(ExitHandler New) {
  if (!llvm::is_contained(ExitHandlers, New))
    ExitHandlers.push_back(New);
}

llvm::SetVector<const llvm::Value *> Callbacks::handedOver() const {
  llvm::SetVector<const llvm::Value *> Found = Given;
  auto AddOperands = [&](const llvm::User &Holder) {
    for (const llvm::Value *Operand : Holder.operands())
      if (llvm::isa<llvm::Constant>(Operand) &&
          !llvm::isa<llvm::ConstantData>(Operand))
        Found.insert(Operand);
  };
  for (std::size_t Next = 0; Next < Found.size(); ++Next)
    if (const auto *F = llvm::dyn_cast<llvm::Function>(Found[Next]))
      llvm::for_each(llvm::instructions(*F), AddOperands);
    else
      AddOperands(*llvm::cast<llvm::User>(Found[Next]));
  return Found;
}

} // namespace umguard
