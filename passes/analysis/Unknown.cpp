// Calls that are not followed, and what is assumed of them.

#include "passes/analysis/Calls.h"
#include "passes/analysis/Machine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

namespace umguard {
namespace {

/// A function is costly once its calls have taken this many steps in all, and
/// this many each.
constexpr std::uint64_t CostlyInAll = 100'000;
constexpr std::uint64_t CostlyEach = 1'000;

std::optional<std::int64_t> pointeeSize(const llvm::DataLayout &Layout,
                                        const llvm::CallBase &Site,
                                        unsigned Index) {
  if (std::uint64_t Bytes = Site.getParamDereferenceableBytes(Index))
    return Bytes;
  llvm::Type *Type = Site.getParamStructRetType(Index);
  if (const auto *Member =
          llvm::dyn_cast<llvm::GetElementPtrInst>(Site.getArgOperand(Index)))
    if (Member->getSourceElementType()->isStructTy() &&
        Member->getNumIndices() == 2)
      Type = Member->getResultElementType();
  if (!Type)
    return std::nullopt;
  return Layout.getTypeStoreSize(Type);
}

bool holds(Machine &M, llvm::ArrayRef<Value> Addresses, ObjectKind Kind) {
  return llvm::any_of(Addresses, [&](const Value &V) {
    return V.isAddress() && M.Mem.kind(V.Base) == Kind;
  });
}

llvm::SmallVector<Value> reachableFrom(Machine &M, const State &S,
                                       const llvm::Function &F,
                                       llvm::ArrayRef<Value> Arguments) {
  llvm::SmallVector<Value> Roots(Arguments);
  for (const llvm::GlobalVariable *Variable : M.Code.variablesOf(F))
    Roots.push_back(M.Mem.valueOf(*Variable, S.Path));
  return M.Mem.reachable(S, Roots);
}

void forgetNumbersIn(Machine &M, State &S, llvm::ArrayRef<Value> Addresses) {
  for (const Value &Address : Addresses)
    if (M.Mem.kind(Address.Base) < ObjectKind::Function &&
        !M.Mem.isConstant(Address.Base))
      M.Mem.editBytes(S, Address.Base).blur(M.Values);
}

bool isVirtualCall(const llvm::CallBase &Site) {
  const auto *Entry = llvm::dyn_cast<llvm::LoadInst>(Site.getCalledOperand());
  return Entry && Entry->getPointerOperand()->getName().starts_with("vfn");
}

bool gpuMayBeBusy(Machine &M, const State &S) {
  return !S.gpu().pending().empty() || !S.Now->Running.empty() ||
         M.Threads.Current || M.Threads.HostFunction;
}

/// A system function is taken to be unaware of CUDA, unless it is given a
/// stream.
void callSystem(Machine &M, State &S, const std::string &Name,
                llvm::ArrayRef<Value> Arguments) {
  if (holds(M, Arguments, ObjectKind::Stream)) {
    doubtPending(M, S, Name);
    M.Log.gap(Name + " takes a stream, and what it queues there is not known");
  }
  if (holds(M, Arguments, ObjectKind::Managed) && gpuMayBeBusy(M, S))
    M.Log.suspect(Rule::HostAccessWhileGpuActive, M.Stack.here(),
                  Name + " is given managed memory while GPU work may be "
                         "pending, and whether it touches it is not known");
}

} // namespace

void scrambleArgument(Machine &M, State &S, const Value &Argument,
                      const llvm::CallBase *Site, unsigned Index) {
  if (!M.Values.holdsAddress(Argument) ||
      (Site && Site->onlyReadsMemory(Index)))
    return;
  if (!Argument.isAddress() || M.Mem.kind(Argument.Base) < ObjectKind::Function)
    M.Mem.scramble(S, Argument,
                   Site ? pointeeSize(M.Layout, *Site, Index) : std::nullopt);
}

Outcomes callUnknown(Machine &M, State S, const llvm::Function *Callee,
                     llvm::ArrayRef<Value> Arguments,
                     const llvm::CallBase *Site) {
  if (Site && Site->doesNotReturn()) {
    // The library's own complaints, such as `length_error`, are not followed.
    if (!Callee || !Callee->getName().contains("__throw_"))
      M.Hints.terminate(S, /*Failure=*/true);
    return {};
  }
  const std::string Name =
      Callee ? quoted(M.Code[*Callee].Name.Qualified) : "an indirect call";
  bool Users = Callee && has(M.Code[*Callee].Own, Traits::Unknown);
  if (!Callee && !(Site && Site->isInlineAsm())) {
    const llvm::Function *Caller = Site ? Site->getFunction() : nullptr;
    // A known object with an unknown table was made by a library, as the
    // exception behind `what()` is.
    const bool LibraryObject =
        Site && isVirtualCall(*Site) && !Arguments.empty() &&
        Arguments[0].isAddress() &&
        M.Mem.kind(Arguments[0].Base) != ObjectKind::External &&
        M.Mem.info(Arguments[0].Base).Declaration;
    Users = !Caller || (!isSystem(*Caller) && !LibraryObject) ||
            Caller->getName().contains("8functionI") ||
            Caller->getName().contains("__invoke");
    M.Callbacks.Lost |= Users;
    // A worker's jobs are followed when it has its turn.
    Users &= !M.Threads.current().FirstWait;
  }
  M.Callbacks.noteCall(M, S, Arguments);

  Value Result;
  if (Users) {
    if (!Callee && M.SharesMemory)
      M.Log.gap("the target of this call is not known");
    else if (!Callee && M.Log.firstMention(nullptr))
      M.Log.gap("the target of this call is not known, nor perhaps of others; "
                "no managed memory is allocated in the code that is in view");
    else if (Callee && M.Log.firstMention(Callee))
      M.Log.gap(Name + " has no body to analyse; add its source, or describe "
                       "it under 'libraries' in .umguard.yaml");
    doubtPending(M, S, Name);
    M.Mem.escape(S, Arguments);
  } else {
    callSystem(M, S, Name, Arguments);
    for (const Value &Argument : Arguments)
      M.Values.lose(Argument);
  }
  if (Site && Site->doesNotAccessMemory()) {
    Digest Key(Callee);
    for (const Value &Argument : Arguments)
      Key.add(Argument);
    Result = M.Values.derived(Key);
  } else if (!Site || !Site->onlyReadsMemory()) {
    for (auto [Index, Argument] : llvm::enumerate(Arguments))
      scrambleArgument(M, S, Argument, Site, Index);
  }
  Outcomes Ends;
  Ends.push_back({std::move(S), Result});
  return Ends;
}

void abandonCall(Machine &M, State &S, const llvm::Function &Callee,
                 llvm::ArrayRef<Value> Arguments, const std::string &Why) {
  const FunctionInfo &Info = M.Code[Callee];
  const llvm::SmallVector<Value> Reached =
      reachableFrom(M, S, Callee, Arguments);
  const bool UsesGpu = has(Info.All, Traits::Gpu);
  if (UsesGpu || holds(M, Reached, ObjectKind::Managed)) {
    const std::string Name = quoted(Info.Name.Qualified);
    if (UsesGpu)
      M.giveUp(Name + " was not followed, because " + Why);
    else if (gpuMayBeBusy(M, S) || has(Info.All, Traits::StoresPointers))
      M.Log.gap(Name + " was not followed, because " + Why);
    if (UsesGpu && !S.gpu().pending().empty())
      S.editGpu().doubt([](const Work &) { return true; });
    M.Mem.escape(S, Reached);
  }
  if (has(Info.All, Traits::Writes))
    forgetNumbersIn(M, S, Reached);
}

bool trySkipping(Machine &M, State &S, const llvm::Function &Callee,
                 llvm::ArrayRef<Value> Arguments) {
  const FunctionInfo &Info = M.Code[Callee];
  if (Info.Cost < CostlyInAll || Info.Cost / Info.Calls < CostlyEach)
    return false;
  // No one function may use up the budget of the whole program.
  const bool UsesGpu = has(Info.All, Traits::Gpu | Traits::Concurrent);
  if (Info.Calls > 1 && Info.Cost > M.Options.Budget / (UsesGpu ? 4 : 32)) {
    abandonCall(M, S, Callee, Arguments, "it has used its share of the budget");
    return true;
  }
  if (UsesGpu || (has(Info.All, Traits::Unknown) && gpuMayBeBusy(M, S)))
    return false;
  const llvm::SmallVector<Value> Reached =
      reachableFrom(M, S, Callee, Arguments);
  const bool MovesPointers = has(Info.All, Traits::StoresPointers) ||
                             Callee.getReturnType()->isPointerTy() ||
                             Callee.getReturnType()->isAggregateType();
  const bool Managed = holds(M, Reached, ObjectKind::Managed);
  if ((Managed && (gpuMayBeBusy(M, S) || M.Trace.enabled())) ||
      (MovesPointers && (Managed || holds(M, Reached, ObjectKind::Stream) ||
                         holds(M, Reached, ObjectKind::Handle))))
    return false;
  if (has(Info.All, Traits::Writes))
    forgetNumbersIn(M, S, Reached);
  return true;
}

} // namespace umguard
