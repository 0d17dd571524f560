#include "passes/analysis/engine/Callbacks.h"

#include "passes/ir/CxxAbi.h"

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
      Shown.insert(Address.Base);
      if (!Mem.info(Address.Base).IsCode)
        Mem.object(S, Address.Base)
            .Bytes.forEachAddress(Mem.values(), Address.Offset, Range::Max,
                                  Note);
    });
  record(S, closuresInArguments(Mem, S, Arguments), /*AreArguments=*/true);
  if (SettingUp && !Stack.enclosing().Thread)
    Ready = S;
}

void Callbacks::noteExport(const State &S, const Value &Object) {
  record(S, closuresInObject(Mem, S, Object), /*AreArguments=*/false);
}

void Callbacks::record(const State &S, llvm::ArrayRef<Closure> Found,
                       bool AreArguments) {
  for (const Closure &New : Found) {
    auto IsSame = [&](const Registration &Old) {
      return Old.Handed.Function == New.Function &&
             (Old.Handed.Context == New.Context ||
              !(isFunctionInvoker(*New.Function) ||
                (AreArguments && Old.Handed.Context.defined() &&
                 New.Context.defined())));
    };
    // A function runs with each context that it is registered with, and an
    // invoker with each target. Within an object, the context is less certain,
    // so it only fills in for one that is missing.
    const auto Known = llvm::find_if(Registered, IsSame);
    const Registration Now{New, Stack.location(Stack.here()), S};
    if (Known == Registered.end())
      Registered.push_back(Now);
    else if (!Known->Handed.Context.defined())
      *Known = Now;
  }
}

std::vector<Registration> Callbacks::registrations(const State &S) const {
  Callbacks Deeper = *this;
  llvm::SmallVector<Value> Roots;
  for (const ObjectId Id : Shown)
    Roots.push_back(Value::address(Id));
  for (const Value &Address : Mem.reachable(S, Roots))
    Deeper.noteExport(S, Value::address(Address.Base));
  return std::move(Deeper.Registered);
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
