#include "passes/analysis/engine/CallOrders.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

namespace {

/// Whether `F` returns nothing, or no more than a status: not data that it
/// read.
bool returnsOnlyStatus(const llvm::Function &F) {
  const llvm::Type &Result = *F.getReturnType();
  return (Result.isVoidTy() || Result.isIntegerTy()) && !F.hasStructRetAttr() &&
         llvm::none_of(llvm::instructions(F), [](const llvm::Instruction &I) {
           return llvm::isa<llvm::ReturnInst>(I) &&
                  llvm::any_of(I.operands(), llvm::IsaPred<llvm::LoadInst>);
         });
}

/// Whether `F` has a parameter to deliver data through: any pointer but the
/// first, which is its object or handle, or one that it writes as a buffer.
bool hasOutputParameter(const llvm::Function &F) {
  if (llvm::count_if(F.args(), [](const llvm::Argument &Parameter) {
        return Parameter.getType()->isPointerTy();
      }) > 1)
    return true;
  return llvm::any_of(llvm::instructions(F), [](const llvm::Instruction &I) {
    const llvm::Value *To = nullptr;
    if (const auto *Store = llvm::dyn_cast<llvm::StoreInst>(&I))
      To = Store->getPointerOperand();
    else if (const auto *Copy = llvm::dyn_cast<llvm::MemTransferInst>(&I))
      To = Copy->getRawDest();
    const auto *Element = llvm::dyn_cast_or_null<llvm::GetElementPtrInst>(To);
    if (Element && Element->getNumIndices() == 1)
      To = Element->getPointerOperand();
    return llvm::isa_and_present<llvm::Argument>(To);
  });
}

std::vector<Note> describeOrder(const OpenCall *First, const OpenCall &Second) {
  if (!First)
    return {{Second.Loc, Second.Name + " gets there after other calls"}};
  const std::string Returns =
      First->Name + " returns without waiting for that work";
  if (First->Function == Second.Function && First->Loc == Second.Loc)
    return {{First->Loc, Returns + ", and may be called again"}};
  return {{First->Loc, Returns},
          {Second.Loc, Second.Name + " may be called next"}};
}

constexpr Traits QueuesWork = Traits::Launches | Traits::Copies;

} // namespace

void CallOrders::add(const OpenCall &Call, Outcomes Ends) {
  Members.push_back({Call, std::move(Ends)});
}

void CallOrders::clear() {
  Members.clear();
  Start.reset();
}

/// Whether a library leaves waiting to its caller, by exporting a function that
/// only waits.
bool CallOrders::offersWait() const {
  return llvm::any_of(Members, [&](const Member &One) {
    const FunctionInfo &Info = infoOf(One.Call);
    return has(Info.All, Traits::Synchronizes) &&
           !has(Info.All,
                Traits::Launches | Traits::Allocates | Traits::Frees) &&
           !Info.Name.Base.starts_with('~') && !isConstructor(Info.Name) &&
           returnsOnlyStatus(*One.Call.Function) &&
           !hasOutputParameter(*One.Call.Function);
  });
}

/// Whether a call can leave anything but pending work for another, or find it.
/// A program's callback can also ask its library for the program's objects.
bool CallOrders::sharesState(const OpenCall &Call) const {
  return E.program().Code.getFunction("main") ||
         canKeepState(E.functions(), *Call.Function);
}

/// One that starts threads is not repeated from an idle state: their signals
/// would be matched with those of its earlier calls.
bool CallOrders::mayFollow(const Situation &Before,
                           const OpenCall &Call) const {
  const FunctionInfo &Info = infoOf(Call);
  if (Before.Busy)
    return !setsUp(Info);
  return has(Info.All, Traits::Gpu | Traits::Writes) && sharesState(Call) &&
         !has(Info.All, Traits::Spawns) && !isConstructor(Info.Name) &&
         !tearsDown(Info);
}

void CallOrders::absorb(Situations &Into, Situation New, Join::Mode How) const {
  const auto Alike = llvm::find_if(Into, [&](const Situation &Known) {
    return Known.Busy == New.Busy && mayMerge(Known.S, New.S);
  });
  if (Alike != Into.end()) {
    Alike->Stale |= E.paths().join(Alike->S, New.S, How, Alike->Loop).changed();
    return;
  }
  New.Loop = {E.values().freshSymbol()};
  New.S.FreedChoice = {};
  Into.push_back(std::move(New));
}

void CallOrders::addEnds(Situations &Into, const Situation &Before,
                         const OpenCall &Call, Outcomes Ends) const {
  if (tearsDown(infoOf(Call)))
    return;
  const bool HasMain = E.program().Code.getFunction("main");
  for (Outcome &End : Ends) {
    const auto &Pending = End.After.gpu().pending();
    // Work on a stream that the caller gave is the caller's to wait for.
    if (CallerWaits || llvm::none_of(Pending, [&](const Work &W) {
          return W.Kind == WorkKind::Active && (HasMain || !isForeign(W.On.Id));
        })) {
      if (Before.Busy || sharesState(Call))
        absorb(Into, {whenIdle(std::move(End.After), *Start)}, Join::Merge);
      continue;
    }
    const bool IsOlder =
        Before.Busy && (!has(infoOf(Call).All, QueuesWork) ||
                        llvm::equal(Pending, Before.S.gpu().pending()));
    absorb(Into, {std::move(End.After), IsOlder ? Before.Busy : &Call},
           Join::Merge);
  }
}

CallOrders::Situations CallOrders::firstRound() {
  Situations After;
  CallChoice Choice(E.values());
  for (auto &[Call, Ends] : Members) {
    if (const Traits All = infoOf(Call).All; !has(All, Traits::Gpu) &&
                                             has(All, Traits::Writes) &&
                                             sharesState(Call)) {
      const llvm::SaveAndRestore Order(E.stack().enclosing().CallOrder,
                                       describeOrder(nullptr, Call));
      Ends = runOpenCall(E, *Start, Call);
    }
    for (Outcome &End : Ends)
      End.After = Choice.next(std::move(End.After));
    addEnds(After, {*Start}, Call, std::move(Ends));
  }
  return After;
}

CallOrders::Situations CallOrders::nextRound(Situations &From,
                                             std::int32_t Round) {
  // The objects of a later call must not be those of an earlier one.
  const CallStack::Scope Later(E.stack(), Round);
  // The budget goes first to what is most likely at fault.
  std::ranges::stable_partition(From, &Situation::Busy);
  Situations After;
  CallChoice Choice(E.values());
  for (Situation &Before : From) {
    if (!Before.Stale)
      continue;
    for (const auto &[Call, FirstEnds] : Members) {
      if (!mayFollow(Before, Call))
        continue;
      if (E.budget().spent() > LastStep || E.budget().exhausted())
        return After;
      const llvm::SaveAndRestore Order(E.stack().enclosing().CallOrder,
                                       describeOrder(Before.Busy, Call));
      State S = Choice.next(Before.S);
      E.observers().announce(&Observer::onEntry, S, EntryKind::Callback);
      addEnds(After, Before, Call, runOpenCall(E, std::move(S), Call));
    }
    Before.Stale = false;
    ++Before.Loop.Passes;
  }
  return After;
}

/// With the GPU idle, an order can matter only to a call that the first tier
/// has not cleared.
void CallOrders::reportUntried(const Situations &Left) const {
  for (const Situation &One : Left) {
    if (One.Stale && One.Busy)
      E.gaps().add({One.Busy->Loc,
                    One.Busy->Name +
                        " may return with GPU work pending, and "
                        "not all that may be called next was tried",
                    GapKind::Budget});
    if (!One.Stale || One.Busy)
      continue;
    const auto Open = llvm::find_if(Members, [&](const Member &M) {
      const PendingSummary &Summary = E.program().Pending[*M.Call.Function];
      return Summary.HoldsCandidates ||
             (!CallerWaits && !Summary.Return.queued().empty());
    });
    if (Open != Members.end())
      E.gaps().add({Open->Call.Loc,
                    Open->Call.Name + " was not tried after all the calls that "
                                      "may come before it",
                    GapKind::Budget});
  }
}

void CallOrders::run() {
  if (!Start || llvm::none_of(Members, [&](const Member &One) {
        return has(infoOf(One.Call).All, QueuesWork);
      }))
    return;
  CallerWaits = !E.program().Code.getFunction("main") && offersWait();
  LastStep = E.budget().spent() + E.budget().share(Limit::CallOrderShare);
  Situations AfterOne = firstRound();
  Situations Any = nextRound(AfterOne, 1);
  reportUntried(AfterOne);

  const llvm::SaveAndRestore Summary(E.stack().enclosing().InLoopSummary, true);
  for (Situation &One : Any)
    E.observers().announce(&Observer::onLoopSummary, One.S);
  for (std::uint64_t Passes = 1;
       llvm::any_of(Any, std::mem_fn(&Situation::Stale)) &&
       !E.budget().exceeds(Limit::CallOrderPasses, Passes);
       ++Passes)
    for (Situation &New : nextRound(Any, CallStack::AnyIteration))
      absorb(Any, std::move(New), Join::Widen);
  reportUntried(Any);
}

} // namespace umguard
