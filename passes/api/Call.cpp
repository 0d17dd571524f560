#include "passes/api/Call.h"

#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/api/Effects.h"
#include "passes/frontend/link/Program.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/VariableNames.h"
#include "passes/libraries/Symbols.h"

#include "llvm/IR/Instructions.h"

#include <algorithm>
#include <utility>

namespace umguard::api {

Call::Call(Engine &E, State &S, const Invocation &Made)
    : E(E), Mem(E.memory()), Values(E.values()), S(S), Callee(*Made.Callee),
      Described(*E.functions()[Callee].Model),
      Bound(Described, *E.functions()[Callee].Declared, Made.Arguments.size()),
      Args(Made.Arguments), Site(Made.Site) {
  using libraries::Returned;
  if (Described.Returns == Returned::Zero ||
      Described.Returns == Returned::Stream)
    Result = Value::constant(0);
  if (Described.Returns == Returned::NonZero)
    Result = Callee.getReturnType()->isIntegerTy(1)
                 ? Value::constant(1)
                 : Values.unknown({1, Range::Max});
}

void Call::setLastError(State &On, std::int64_t Code) const {
  // An error that nothing reads would only keep paths apart.
  if (umguard::has(E.functions().anywhere(), Traits::ReadsLastError))
    On.Now.edit().LastError = {E.stack().callPath(E.stack().here()), Code};
}

Outcomes Call::apply() {
  alsoFailIfHandled(*this);
  // A handler may replace all the ways in which the call succeeds.
  Outcomes All = std::exchange(Others, {});
  switch (Described.HandledBy) {
  case libraries::Handler::None:
    applyDescription(*this);
    break;
#define UMGUARD_HANDLER(Name, Key)                                             \
  case libraries::Handler::Name:                                               \
    handle##Name(*this);                                                       \
    break;
#include "passes/libraries/Handlers.def"
  }
  if (Returns && Site && Site->doesNotReturn())
    announce(&Observer::onExit, ExitKind::Failure);
  else if (Returns)
    Others.push_back({std::move(S), Result});
  std::ranges::move(Others, std::back_inserter(All));
  return All;
}

std::string Call::name() const {
  return libraries::displayName(E.functions()[Callee].Name.Qualified);
}

llvm::SmallVector<Value, 2>
Call::objects(const libraries::Argument &Picked) const {
  if (Picked.Is == libraries::Argument::Library)
    return {libraryState(*this)};
  llvm::SmallVector<Value, 2> Found;
  for (unsigned Index : Bound.find(Picked))
    Found.push_back(at(Index));
  return Found;
}

Value Call::object(Role R) const {
  const llvm::SmallVector<Value, 2> Found = objects(Described.Roles.at(R));
  return Found.empty() ? Value() : Found.front();
}

Value Call::byteCount() const {
  return has(Role::Size) && has(Role::Count)
             ? math().multiply(arg(Role::Size), arg(Role::Count))
             : arg(Role::Size);
}

const llvm::Value *Call::operand(std::size_t Index) const {
  return Site && Index < Site->arg_size() ? Site->getArgOperand(Index)
                                          : nullptr;
}

bool Call::isPointer(std::size_t Index) const {
  return operand(Index) && operand(Index)->getType()->isPointerTy();
}

unsigned Call::bitsOf(std::size_t Index) const {
  return operand(Index) ? operand(Index)->getType()->getScalarSizeInBits() : 0;
}

bool Call::resultIsUsed() const {
  // The wrappers in CUDA's headers hand the result on to their caller.
  const llvm::Instruction *Outermost = E.stack().userInstruction();
  return Site && !Site->use_empty() && Outermost && !Outermost->use_empty();
}

Value Call::streamHandle() {
  if (Described.has(Role::StreamOwner))
    return boundStream(*this, object(Role::StreamOwner));
  if (!has(Role::Stream))
    return Value::constant(0);
  return Described.StreamOffset
             ? Mem.loadAt(S, arg(Role::Stream), *Described.StreamOffset)
             : arg(Role::Stream);
}

StreamSet Call::stream(const Value &Handle) const {
  const llvm::Instruction *Caller = E.stack().userInstruction();
  const bool PerThread =
      libraries::usesPerThreadStream(Callee) ||
      (Caller && Caller->getFunction()->hasFnAttribute(attr::PerThreadStream));
  return resolveStream(Mem, E.stack(), S, Handle,
                       PerThread && !Described.LegacyStream);
}

void Call::read(std::size_t Index, const Value &Size) {
  E.accesses().announce(S,
                        {at(Index), Size, true, false, false, operand(Index)});
}

void Call::write(std::size_t Index, const Value &Size) {
  E.accesses().announce(S,
                        {at(Index), Size, false, true, false, operand(Index)});
}

void Call::storeThrough(std::size_t Index, const Value &V, std::int64_t Size) {
  write(Index, Value::constant(Size));
  Mem.store(S, at(Index), V, Size);
}

void Call::output(const Value &V, std::int64_t Size) {
  const Role Receiver =
      Described.has(Role::Allocated) ? Role::Allocated : Role::Output;
  if (Described.has(Receiver) && Described.OutputOffset)
    Mem.storeAt(S, arg(Receiver), Described.OutputOffset, V, Size);
  else if (Described.has(Receiver))
    storeThrough(index(Receiver), V, Size);
  else if (Callee.hasStructRetAttr())
    Mem.store(S, at(0), V, Size);
  else
    Result = V;
}

void Call::havoc(std::size_t Index) {
  if (Index < Args.size())
    havocArgument(Mem, S, {&Callee, Args, Site}, Index);
}

void Call::havocArguments() {
  for (std::size_t I = 0; I < Args.size(); ++I)
    havoc(I);
}

/// A helper that returns what it allocates knows it only as `p`. Its caller has
/// a better name: a variable, or the container that asked.
static std::string nameInCaller(const CallStack &Stack, ContextId Origin,
                                std::string Name) {
  const llvm::SmallVector<UserFrame, 4> Frames = Stack.frames(Origin);
  for (const llvm::Instruction *At :
       llvm::map_range(Frames, std::mem_fn(&UserFrame::At))) {
    // A method of the user's that returns memory is no container.
    const auto *Request = llvm::dyn_cast<llvm::CallBase>(At);
    const llvm::Function *Callee =
        Request ? Request->getCalledFunction() : nullptr;
    const bool Telling =
        At->getName().contains(".local") || (Callee && isSystem(*Callee));
    if (std::string Outer = variableName(At); Telling && !Outer.empty())
      Name = std::move(Outer);
    // A status is stored too, but that names no memory.
    for (const llvm::User *U : At->users())
      if (const auto *Store = llvm::dyn_cast<llvm::StoreInst>(U);
          Store && !At->getType()->isIntegerTy(32))
        if (std::string Member = variableName(Store->getPointerOperand());
            !Member.empty())
          Name = std::move(Member);
    if (!At->getFunction()->getReturnType()->isPointerTy())
      break;
  }
  return Name;
}

ObjectId Call::create(ObjectInfo Info, const Value &Size, const Value &Fill) {
  Info.Origin = E.stack().here();
  Info.Device = currentDevice(Mem, S);
  const auto *Outermost =
      llvm::dyn_cast_or_null<llvm::CallBase>(E.stack().userInstruction());
  const Value Receiver = arg(Role::Allocated);
  if (Info.Name.empty() && Receiver.isAddress() && Receiver.Offset == 0) {
    // A variable of a caller says more than a helper's parameter does.
    const llvm::Value *Variable = Mem.info(Receiver.Base).Declaration;
    const auto *Local = llvm::dyn_cast_or_null<llvm::AllocaInst>(Variable);
    if (Local && isUserCode(*Local->getFunction()) &&
        !Local->getAllocatedType()->isStructTy())
      Info.Name = variableName(Local);
  }
  if (Info.Name.empty() && has(Role::Allocated) && Outermost &&
      Outermost->arg_size() > index(Role::Allocated) &&
      (Outermost == Site ||
       (Outermost->getCalledFunction() &&
        E.functions()[*Outermost->getCalledFunction()].Name.Base.starts_with(
            E.functions()[Callee].Name.Base))))
    Info.Name = variableName(Outermost->getArgOperand(index(Role::Allocated)));
  if (Info.Kind != ObjectKind::Handle)
    Info.Name = nameInCaller(E.stack(), Info.Origin, std::move(Info.Name));
  const ObjectId Id = Mem.name(Digest(Info.Origin, static_cast<int>(Info.Kind),
                                      static_cast<int>(Info.Attach),
                                      static_cast<int>(Info.Ordering),
                                      std::max(Info.Device, -1)),
                               Info);
  Mem.create(S, Id, Size, Fill);
  return Id;
}

WaitCall Call::asWait() const {
  if (Described.SyncsWhen == libraries::Certainty::OnSuccess)
    return {name(), WaitCall::Query};
  return {name(),
          Described.onlyWaits() ? WaitCall::Explicit : WaitCall::SideEffect};
}

bool Call::isAssumedToSucceed() const {
  return E.options().AssumedToSucceed.contains(
      E.stack().location(E.stack().callPath(E.stack().here())));
}

void Call::noteFailure(State &On, Failure Cause, std::int64_t Code) {
  Cause.Call = name();
  Cause.ResultIsUsed = resultIsUsed();
  E.observers().announce(&Observer::onFailure, On, Cause);
  setLastError(On, Code);
}

void Call::fail(Failure Cause, std::int64_t Code) {
  if (isAssumedToSucceed())
    return;
  Result = Value::constant(Code);
  noteFailure(S, std::move(Cause), Code);
}

void Call::alsoFail(const PathCondition &When, Failure Cause,
                    std::int64_t Code) {
  if (isAssumedToSucceed())
    return;
  State &Failed = alsoReturn(Value::constant(Code));
  Failed.Path = When;
  noteFailure(Failed, std::move(Cause), Code);
}

State &Call::alsoReturn(const Value &Returned) {
  ++E.tally().Forks;
  Others.push_back({S, Returned});
  return Others.back().After;
}

void Call::alsoEnd(Outcomes Ends) {
  ++E.tally().Forks;
  std::ranges::move(Ends, std::back_inserter(Others));
}

void Call::finishWith(Outcomes Ends) {
  Others = std::move(Ends);
  Returns = false;
}

void Call::continueFrom(Outcomes Ends) {
  for (Outcome &End : Ends)
    if (!End.Threw)
      End.Result = Result;
  finishWith(std::move(Ends));
}

} // namespace umguard::api
