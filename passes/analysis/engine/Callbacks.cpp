#include "passes/analysis/engine/Callbacks.h"

#include "passes/analysis/engine/OpenCalls.h"
#include "passes/ir/CxxAbi.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"

namespace umguard {

/// Whether a constant is a table of functions, as `boost::function` has one.
static bool holdsCode(const llvm::Value &Constant) {
  if (const auto *Variable = llvm::dyn_cast<llvm::GlobalVariable>(&Constant))
    return Variable->hasInitializer() && holdsCode(*Variable->getInitializer());
  const auto *Parts = llvm::dyn_cast<llvm::ConstantAggregate>(&Constant);
  return Parts && llvm::any_of(Parts->operands(), [](const llvm::Value *Part) {
           return llvm::isa<llvm::Function>(Part) ||
                  (!llvm::isa<llvm::GlobalValue>(Part) && holdsCode(*Part));
         });
}

/// A lambda has no address. What a library gets is an instance of its own
/// template that calls it, and the object that has just been built for it.
void Callbacks::addCallOperators(const State &S, const llvm::Value &Root,
                                 std::vector<Closure> &Found) {
  std::size_t Next = Searched.size();
  for (Searched.insert(&Root); Next < Searched.size(); ++Next) {
    const auto *F = llvm::dyn_cast<llvm::Function>(Searched[Next]);
    if (F && isUserCode(*F)) {
      if (Summaries[*F].Name.Base == "operator()")
        Found.push_back({F, F->hasStructRetAttr() ? 1U : 0U,
                         Handed.newest(S, classOfThis(*F))});
    } else {
      addNamedBy(*Searched[Next], Searched);
    }
  }
}

void Callbacks::noteCall(const State &S, const llvm::Function *Callee,
                         llvm::ArrayRef<Value> Arguments) {
  std::vector<Closure> Found = closuresInArguments(Mem, S, Arguments);
  auto NoteCode = [&](const llvm::Value &Code) {
    if (!Given.insert(&Code))
      return;
    SettingUp |= !Handed.inOpenCall();
    const auto *F = llvm::dyn_cast<llvm::Function>(&Code);
    // A `std::function` is run as it is.
    if (!F || !isFunctionHandler(*F))
      addCallOperators(S, Code, Found);
  };
  auto Note = [&](const Value &Address) {
    const ObjectInfo &Info = Mem.info(Address.Base);
    if (Info.Declaration &&
        (Info.IsCode || (Info.IsConstant && holdsCode(*Info.Declaration))))
      NoteCode(*Info.Declaration);
  };
  for (const Value &Argument : Arguments) {
    Handed.give(Argument);
    Mem.values().forEachAddress(Argument, [&](const Value &Address) {
      Note(Address);
      if (!Mem.info(Address.Base).IsCode)
        Mem.object(S, Address.Base)
            .Bytes.forEachAddress(Mem.values(), Address.Offset, Range::Max,
                                  Note);
    });
  }
  if (Callee && !Callee->isDeclaration() && Summaries[*Callee].Model)
    NoteCode(*Callee);
  record(S, Found, Callee, /*AreArguments=*/true);
  if (SettingUp && !Stack.enclosing().Thread && !Handed.inOpenCall())
    Ready = S;
}

void Callbacks::noteExport(const State &S, const Value &Object) {
  record(S, closuresInObject(Mem, S, Object), nullptr, /*AreArguments=*/false);
}

void Callbacks::record(const State &S, llvm::ArrayRef<Closure> Found,
                       const llvm::Function *Receiver, bool AreArguments) {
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
    const Registration Now{New, Stack.location(Stack.here()), S, Receiver};
    if (Known == Registered.end())
      Registered.push_back(Now);
    else if (!Known->Handed.Context.defined())
      *Known = Now;
  }
}

std::vector<Registration> Callbacks::registrations(const State &S) const {
  Callbacks Deeper = *this;
  for (const Value &Address : Handed.reachable(S))
    Deeper.noteExport(S, Value::address(Address.Base));
  for (Registration &Found :
       llvm::drop_begin(Deeper.Registered, Registered.size()))
    Found.Handed.IsMeant = false;
  return std::move(Deeper.Registered);
}

void Callbacks::noteEventLoop(const State &S) {
  Ready = S;
  SettingUp = false;
}

void Callbacks::noteDispatch(const State &S) {
  if (SettingUp && !Stack.enclosing().Thread && !Handed.inOpenCall())
    noteEventLoop(S);
}

void Callbacks::addExitHandler(State &S, ExitHandler New) {
  const std::size_t Index =
      llvm::find(ExitHandlers, New) - ExitHandlers.begin();
  if (Index == ExitHandlers.size())
    ExitHandlers.push_back(New);
  S.Facts.set(
      HandlersSeen{{}, std::max(Index + 1, S.Facts.get<HandlersSeen>().Count)});
}

llvm::SetVector<const llvm::Value *> Callbacks::handedOver() const {
  llvm::SetVector<const llvm::Value *> Found = Given;
  for (std::size_t Next = 0; Next < Found.size(); ++Next)
    addNamedBy(*Found[Next], Found);
  return Found;
}

} // namespace umguard
