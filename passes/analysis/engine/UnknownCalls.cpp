#include "passes/analysis/engine/UnknownCalls.h"

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/UnknownLibraries.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/TypeInfo.h"
#include "passes/libraries/Symbols.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard {

namespace {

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

/// Whether an indirect call with an unknown target may run code of the user's.
bool mayCallUser(const Memory &Mem, const Invocation &Call) {
  if (!Call.Site)
    return true;
  if (Call.Site->isInlineAsm())
    return false;
  const llvm::Function &Caller = *Call.Site->getFunction();
  // A known object with an unknown table was made by a library, as the
  // exception behind `what()` is.
  const bool OnLibraryObject =
      isVirtualCall(*Call.Site) && !Call.Arguments.empty() &&
      Mem.declarationOf(Call.Arguments[0]) &&
      Mem.kind(Call.Arguments[0].Base) != ObjectKind::External;
  return isInvoker(Caller) || (!isSystem(Caller) && !OnLibraryObject);
}

/// A system function is taken not to wait for the GPU, unless it is given a
/// stream or its header speaks of CUDA.
void callSystem(Engine &E, State &S, const Invocation &Call,
                const std::string &Name) {
  if (includesKind(E.memory(), Call.Arguments, ObjectKind::Stream) ||
      (Call.Callee && mayUseCuda(*Call.Callee)))
    E.waits().forAnything(S, Name);
  if (includesKind(E.memory(), Call.Arguments, ObjectKind::Managed) &&
      gpuMayBeBusy(E.stack(), S))
    E.gaps().add(GapKind::Undecided,
                 Name + " is given managed memory while GPU work may be "
                        "pending, and whether it touches it is not known");
  noteLibraryCall(E, S, Call);
  for (const Value &Argument : Call.Arguments)
    E.values().loseTrackOf(Argument);
}

/// A library may set the variables that an argument points to in turn.
void forgetSettings(Memory &Mem, State &S, const Invocation &Call) {
  if (!Call.Callee || libraries::isRuntimeSupport(*Call.Callee))
    return;
  ValueTable &Values = Mem.values();
  for (const Value &Argument : Call.Arguments)
    for (const Value &Flag : settingsNamedBy(Mem, S, Argument))
      Mem.store(S, Flag, Values.forgotten(Digest(Values.freshSymbol())),
                std::min(SettingSize,
                         Mem.info(Flag.Base).Size.value_or(SettingSize)));
}

/// The user's own code may do anything, such as wait for the GPU.
void callUnseenUserCode(Engine &E, State &S, const Invocation &Call,
                        const std::string &Name) {
  GapLog &Gaps = E.gaps();
  const llvm::Function *Named =
      Call.Site ? declaredCallee(*Call.Site) : nullptr;
  if (!Call.Callee && E.queue().sharesMemory())
    Gaps.add(GapKind::UnknownTarget,
             "the target of this call is not known" +
                 (Named ? "; if it is a library's, " +
                              howToDescribe(E.functions()[*Named].Name)
                        : ""));
  else if (!Call.Callee && Gaps.firstMention(nullptr))
    Gaps.add(GapKind::UnknownTarget,
             "the target of this call is not known, nor perhaps of others; "
             "no managed memory is allocated in the code that is in view");
  else if (Call.Callee && Gaps.firstMention(Call.Callee))
    Gaps.add(GapKind::UnknownFunction,
             Name + " has no body to analyse; add its source, or describe "
                    "it under 'libraries' in .umguard.yaml");
  E.waits().forAnything(S, Name);
  E.memory().escape(S, Call.Arguments);
}

} // namespace

Outcomes throwStandard(Engine &E, State S, llvm::StringRef Type) {
  const llvm::Value *Known = findStandardType(E.program().Code, Type);
  const ObjectId Exception = E.memory().name(
      Digest(&E, Known), {.Kind = ObjectKind::Handle, .Declaration = Known});
  return {{std::move(S), Value::address(Exception), /*Threw=*/true}};
}

llvm::SmallVector<Value> settingsNamedBy(const Memory &Mem, const State &S,
                                         const Value &Table) {
  llvm::SmallVector<Value> Found;
  if (!Table.isAddress() || Mem.info(Table.Base).IsCode)
    return Found;
  Mem.object(S, Table.Base)
      .Bytes.forEachAddress(
          Mem.values(), Table.Offset, Range::Max, [&](const Value &Held) {
            const ObjectKind Kind = Mem.kind(Held.Base);
            if ((Kind == ObjectKind::Stack || Kind == ObjectKind::Global) &&
                Held.Base != Table.Base && !Held.Symbol &&
                !Mem.isConstant(Held.Base) && Mem.load(S, Held, 1).isConstant())
              Found.push_back(Held);
          });
  return Found;
}

bool includesKind(const Memory &Mem, llvm::ArrayRef<Value> Values,
                  ObjectKind Kind) {
  return llvm::any_of(Values, [&](const Value &V) {
    return V.isAddress() && Mem.kind(V.Base) == Kind;
  });
}

bool othersMayLaunch(Engine &E, const State &S) {
  return E.stack().enclosing().Thread ||
         llvm::any_of(S.Now->Running, [&](ThreadId Other) {
           const auto *Body = llvm::dyn_cast_or_null<llvm::Function>(
               E.memory().declarationOf(E.threads()[Other].Function));
           return !Body ||
                  has(E.functions()[*Body].All,
                      Traits::Launches | Traits::Copies | Traits::Unknown);
         });
}

bool gpuMayBeBusy(const CallStack &Stack, const State &S) {
  return !S.gpu().pending().empty() || !S.Now->Running.empty() ||
         Stack.enclosing().Thread || Stack.enclosing().HostFunction;
}

void doubtPendingWork(Enclosing &Around, const State &S) {
  for (const Work &W : S.gpu().pending())
    insertSorted(Around.DoubtedWork, W.Tag);
}

void havocArgument(Memory &Mem, State &S, const Invocation &Call,
                   unsigned Index) {
  const Value &Argument = Call.Arguments[Index];
  if (!Mem.values().holdsAddress(Argument) ||
      (Call.Site && Call.Site->onlyReadsMemory(Index)))
    return;
  if (!Argument.isAddress() || Mem.kind(Argument.Base) < ObjectKind::Function)
    Mem.havoc(S, Argument,
              Call.Site ? pointeeSize(Mem.layout(), *Call.Site, Index)
                        : std::nullopt);
}

Outcomes callUnknown(Engine &E, State S, const Invocation &Call) {
  const auto &[Callee, Arguments, Site] = Call;
  if (Site && Site->doesNotReturn()) {
    if (Callee && E.stack().isInsideTry() &&
        !inputErrorThrownBy(*Callee).empty())
      return throwStandard(E, std::move(S), inputErrorThrownBy(*Callee));
    // The library's other complaints, such as `length_error`, are not followed.
    if (!Callee || !isLibraryThrower(*Callee))
      E.observers().announce(&Observer::onExit, S, ExitKind::Failure);
    return {};
  }
  bool IsUsers = Callee && has(E.functions()[*Callee].Own, Traits::Unknown);
  if (!Callee && E.stack().enclosing().NeverCalled) {
    S.editGpu().doubtAll();
  } else if (!Callee && mayCallUser(E.memory(), Call)) {
    E.callbacks().noteUnknownTarget();
    // A worker's jobs are followed when it has its turn.
    IsUsers = !E.threads().current().FirstWait;
  }
  const llvm::Function *Named =
      Callee || !Site ? Callee : declaredCallee(*Site);
  E.callbacks().noteCall(S, Named, Arguments);
  const std::string Name =
      Named ? quoted(E.functions()[*Named].Name.Qualified) : "an indirect call";
  if (IsUsers)
    callUnseenUserCode(E, S, Call, Name);
  else
    callSystem(E, S, {Named, Arguments, Site}, Name);

  Value Result;
  if (Site && Site->doesNotAccessMemory()) {
    Digest Key(Callee);
    for (const Value &Argument : Arguments)
      Key.add(Argument);
    Result = E.values().derived(Key);
  } else if (!Site || !Site->onlyReadsMemory()) {
    forgetSettings(E.memory(), S, Call);
    for (unsigned I = 0; I < Arguments.size(); ++I)
      havocArgument(E.memory(), S, Call, I);
  }
  Outcomes Ends =
      runPossibleCallbacks(E, std::move(S), IsUsers ? nullptr : Named);
  for (Outcome &End : Ends)
    End.Result = Result;
  return Ends;
}

} // namespace umguard
