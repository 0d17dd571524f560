#include "passes/check/Ledger.h"

#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/ir/VariableNames.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard {

static std::string calleeName(const llvm::Instruction &Call) {
  const llvm::Function *Callee = directCallee(llvm::cast<llvm::CallBase>(Call));
  return Callee ? quoted(nameOf(*Callee).Qualified) : "a function";
}

Gap undecidedCandidate(const Candidate &Open) {
  const std::string Name =
      variableName(llvm::getLoadStorePointerOperand(Open.Access));
  Gap Result{locationOf(*Open.Access),
             "host uses " + (Name.empty() ? "memory" : quoted(Name)) +
                 ", which may be managed, and whether GPU work is pending then "
                 "was not followed",
             GapKind::Undecided};
  if (Open.Launch && isUserCode(*Open.Launch->getFunction()))
    Result.Notes.push_back({locationOf(*Open.Launch),
                            calleeName(*Open.Launch) + " queues work here",
                            {StoryStep::Work}});
  for (const llvm::Instruction *Call : llvm::reverse(Open.Calls))
    Result.Notes.push_back(
        {locationOf(*Call), calleeName(*Call) + " is called here"});
  return Result;
}

/// Which waits would surely complete the work that is pending on a path.
static Queues queuesInUse(Engine &E, const Memory &Mem, const State &S) {
  Queues Busy = Queues::None;
  for (const Work &W : S.gpu().pending())
    if (W.Kind == WorkKind::Active)
      Busy |= W.On.Device != currentDevice(Mem, S) ? Queues::Foreign
              : W.On.Kind == StreamKind::Legacy    ? Queues::Default
                                                   : Queues::Created;
  if (othersMayLaunch(E, S))
    Busy |= Queues::Foreign;
  return Busy;
}

void Ledger::onSkippedCode(ObservedPath Path, const llvm::Function &F,
                           bool Busy) {
  const PendingWork &Pending = E.program().Pending;
  const Queues InUse = Busy ? queuesInUse(E, E.memory(), *Path) : Queues::None;
  if (!Seen.insert({&F, static_cast<unsigned>(InUse)}).second)
    return;
  for (const llvm::Function *Holder : holdersWithin(E.functions(), Pending, F))
    Holders.insert(Holder);
  // For a library's function, the user's call of it is the access.
  const llvm::Instruction *Call = E.stack().userInstruction();
  if (!Call || !overlap(Pending[F].Exposed, InUse))
    return;
  for (const Candidate &Open : candidatesOnEntry(Pending, F, InUse, *Call)) {
    Gap &New = Gaps.emplace_back(undecidedCandidate(Open));
    if (const auto &All = Path->gpu().pending();
        !All.empty() && All.back().Tag) {
      const WorkRecord &Latest = E.works()[All.back().Tag];
      New.Notes.insert(New.Notes.begin(),
                       {E.stack().location(Latest.At),
                        quoted(Latest.What.Name) + " queues work here",
                        {StoryStep::Work}});
    }
  }
}

void Ledger::onExit(ObservedPath, ExitKind) {
  for (const UserFrame &Frame : E.stack().frames(E.stack().here()))
    Exited.insert(Frame.At->getFunction());
}

void Ledger::noteDeadEnds() {
  // A thread that waits for work does not return either.
  if (has(E.functions().anywhere(), Traits::Concurrent))
    return;
  llvm::DenseSet<const llvm::Function *> Lost;
  for (const auto &[F, Record] : E.calls().records())
    if (Record.Completed && !Record.HasReturned && !Record.HasThrown &&
        isUserCode(*F) && E.program().Pending[*F].Return.reached() &&
        !Exited.contains(F))
      Lost.insert(F);
  // Only a loss that takes all of `main` with it is surely no error path.
  const llvm::Function *Main = E.program().Code.getFunction("main");
  if (!Lost.contains(Main) || !E.program().Pending[*Main].HoldsCandidates)
    return;
  for (const llvm::Function *F : Lost)
    if (llvm::none_of(E.functions()[*F].Callees,
                      [&](const llvm::Function *Callee) {
                        return Callee != F && Lost.contains(Callee);
                      }))
      Gaps.push_back({locationOf(*F),
                      "no path through " +
                          quoted(E.functions()[*F].Name.Qualified) +
                          " could be followed to its end, so the code behind "
                          "was not checked",
                      GapKind::Unmodelled});
}

/// Such a call is repeated for each exception that could be thrown, and mostly
/// never runs.
static bool destroys(const Functions &Graph, const llvm::Instruction &I) {
  const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
  const llvm::Function *Callee = Call ? directCallee(*Call) : nullptr;
  return Callee && Graph[*Callee].Name.Base.starts_with('~');
}

void Ledger::noteIdleThreads() {
  const PendingWork &Pending = E.program().Pending;
  llvm::DenseSet<const llvm::Function *> Started;
  for (const ThreadInfo &Thread : E.threads().all()) {
    const auto *Body = llvm::dyn_cast_or_null<llvm::Function>(
        E.memory().declarationOf(Thread.Function));
    if (!Body || Thread.Member.Team || !Started.insert(Body).second)
      continue;
    for (const llvm::Function *Holder :
         holdersWithin(E.functions(), Pending, *Body))
      for (const Candidate &Open : candidatesHeldBy(Pending, *Holder))
        if (!E.blocksRun().contains(Open.Access->getParent()) &&
            !destroys(E.functions(), *Open.Access))
          Gaps.push_back(undecidedCandidate(Open));
  }
}

void Ledger::noteUnfinished(const llvm::Function *Root) {
  const PendingWork &Pending = E.program().Pending;
  if (Root) {
    for (const llvm::Function *Holder :
         holdersWithin(E.functions(), Pending, *Root))
      Holders.insert(Holder);
    return;
  }
  const bool Threaded = has(E.functions().anywhere(), Traits::Concurrent) &&
                        has(E.functions().anywhere(), Traits::Launches);
  for (const llvm::Function &F : E.program().Code) {
    if (isHolder(Pending, F))
      Holders.insert(&F);
    if (Threaded)
      for (const llvm::Instruction *Access : accessesIn(Pending, F))
        Gaps.push_back(undecidedCandidate({Access}));
  }
}

} // namespace umguard
