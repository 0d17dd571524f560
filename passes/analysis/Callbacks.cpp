#include "passes/analysis/Callbacks.h"

#include "passes/analysis/Machine.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

namespace umguard {

void CallbackTable::noteCall(Machine &M, const State &S,
                             llvm::ArrayRef<Value> Arguments) {
  constexpr std::int64_t LongestTable = 32 * PointerSize;
  auto Note = [&](const Value &Address) {
    const ObjectInfo &Info = M.Mem.info(Address.Base);
    if (Info.IsCode && Info.Declaration)
      Building |= Given.insert(Info.Declaration);
  };
  for (const Value &Argument : Arguments)
    M.Values.forEachAddress(Argument, [&](const Value &Address) {
      Note(Address);
      if (!M.Mem.info(Address.Base).IsCode)
        M.Mem.object(S, Address.Base)
            .Bytes.forEachAddress(M.Values, Address.Offset,
                                  Address.Offset + LongestTable, Note);
    });
  if (Building && !M.Threads.Current)
    Ready = S;
}

llvm::SetVector<const llvm::Value *> CallbackTable::handedOver() const {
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
