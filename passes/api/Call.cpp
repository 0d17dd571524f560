#include "passes/api/Call.h"

#include "passes/analysis/Calls.h"
#include "passes/api/Effects.h"
#include "passes/libraries/Symbols.h"

#include "llvm/IR/Instructions.h"

namespace umguard::api {

Call::Call(Machine &M, State &S, const llvm::Function &Callee,
           llvm::ArrayRef<Value> Args, const llvm::CallBase *Site)
    : M(M), S(S), Callee(Callee), Described(*M.Code[Callee].Model),
      Bound(Described, *M.Code[Callee].Declared, Args.size()), Args(Args),
      Site(Site) {
  if (Described.Returns == libraries::Returned::Zero)
    Result = Value::constant(0);
  if (Described.Returns == libraries::Returned::NonZero)
    Result = M.Values.unknown({1, Range::Max});
}

Outcomes Call::apply() {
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
  if (Returns)
    Others.push_back({std::move(S), Result});
  return std::move(Others);
}

std::string Call::name() const {
  return libraries::displayName(M.Code[Callee].Name.Qualified);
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
  const llvm::Instruction *Outermost = M.Stack.userInstruction();
  return Site && !Site->use_empty() && Outermost && !Outermost->use_empty();
}

Value Call::streamHandle() {
  if (has(Role::StreamOwner))
    return boundStream(*this, arg(Role::StreamOwner));
  if (!has(Role::Stream))
    return Value::constant(0);
  return Described.StreamOffset
             ? M.Mem.loadAt(S, arg(Role::Stream), *Described.StreamOffset)
             : arg(Role::Stream);
}

StreamSet Call::stream(const Value &Handle) const {
  const llvm::Instruction *Caller = M.Stack.userInstruction();
  const bool PerThread =
      libraries::usesPerThreadStream(Callee) ||
      (Caller && Caller->getFunction()->hasFnAttribute(attr::PerThreadStream));
  return resolveStream(M, S, Handle, PerThread && !Described.LegacyStream);
}

void Call::read(std::size_t Index, const Value &Size) {
  hostAccess(M, S, {at(Index), Size, true, false, false, operand(Index)});
}

void Call::write(std::size_t Index, const Value &Size) {
  hostAccess(M, S, {at(Index), Size, false, true, false, operand(Index)});
}

void Call::storeThrough(std::size_t Index, const Value &V, std::int64_t Size) {
  write(Index, Value::constant(Size));
  M.Mem.store(S, at(Index), V, Size);
}

void Call::output(const Value &V, std::int64_t Size) {
  if (Described.has(Role::Allocated))
    storeThrough(index(Role::Allocated), V, Size);
  else if (Described.has(Role::Output))
    storeThrough(index(Role::Output), V, Size);
  else if (Callee.hasStructRetAttr())
    M.Mem.store(S, at(0), V, Size);
  else
    Result = V;
}

void Call::scramble(std::size_t Index) {
  if (Index < Args.size())
    scrambleArgument(M, S, Args[Index], Site, Index);
}

void Call::scrambleArguments() {
  for (std::size_t I = 0; I < Args.size(); ++I)
    scramble(I);
}

/// A helper that returns what it allocates knows it only as `p`. Its caller has
/// a better name: a variable, or the container that asked.
static std::string nameInCaller(Machine &M, ContextId Origin,
                                std::string Name) {
  const llvm::SmallVector<UserFrame, 4> Frames = M.Stack.frames(Origin);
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
    for (const llvm::User *U : At->users())
      if (const auto *Store = llvm::dyn_cast<llvm::StoreInst>(U))
        if (std::string Member = variableName(Store->getPointerOperand());
            !Member.empty())
          Name = std::move(Member);
    if (!At->getFunction()->getReturnType()->isPointerTy())
      break;
  }
  return Name;
}

ObjectId Call::create(ObjectInfo Info, const Value &Size, const Value &Fill) {
  Info.Origin = M.Stack.here();
  Info.Device = currentDevice(M, S);
  const auto *Outermost =
      llvm::dyn_cast_or_null<llvm::CallBase>(M.Stack.userInstruction());
  const Value Receiver = arg(Role::Allocated);
  if (Info.Name.empty() && Receiver.isAddress() && Receiver.Offset == 0) {
    // A variable of a caller says more than a helper's parameter does.
    const llvm::Value *Variable = M.Mem.info(Receiver.Base).Declaration;
    const auto *Local = llvm::dyn_cast_or_null<llvm::AllocaInst>(Variable);
    if (Local && isUserCode(*Local->getFunction()) &&
        !Local->getAllocatedType()->isStructTy())
      Info.Name = variableName(Local);
  }
  if (Info.Name.empty() && has(Role::Allocated) && Outermost &&
      Outermost->arg_size() > index(Role::Allocated) &&
      (Outermost == Site ||
       (Outermost->getCalledFunction() &&
        M.Code[*Outermost->getCalledFunction()].Name.Base.starts_with(
            M.Code[Callee].Name.Base))))
    Info.Name = variableName(Outermost->getArgOperand(index(Role::Allocated)));
  if (Info.Kind != ObjectKind::Handle)
    Info.Name = nameInCaller(M, Info.Origin, std::move(Info.Name));
  const ObjectId Id = M.Mem.name(
      Digest(Info.Origin, static_cast<int>(Info.Kind),
             static_cast<int>(Info.Attach), static_cast<int>(Info.Ordering),
             std::max(Info.Device, -1)),
      Info);
  M.Mem.create(S, Id, Size, Fill);
  return Id;
}

State &Call::alsoReturn(const Value &Returned) {
  ++M.Forks;
  Others.push_back({S, Returned});
  return Others.back().After;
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

umguard::Outcomes umguard::callDescribed(Machine &M, State S,
                                         const llvm::Function &Callee,
                                         llvm::ArrayRef<Value> Arguments,
                                         const llvm::CallBase *Site) {
  return api::Call(M, S, Callee, Arguments, Site).apply();
}
