// The CPU, GPU work or a second free uses managed memory that has been freed.

#include "passes/rules/support/Checker.h"
#include "passes/rules/support/Story.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instruction.h"

namespace umguard {
namespace {

/// Tells whether the offset of an element changes only as a sum of counters
/// does, in the loop whose summary began at `Start`.
struct Steadiness {
  const ValueTable &Values;
  ValueTable::Mark Start;
  ObjectId Table;

  bool holdsFor(SymbolId Term) const {
    if (!Term || !Values.variesSince(Value::symbol(Term), Start))
      return true;
    const SymbolInfo &Info = Values.info(Term);
    if (Info.Is == SymbolInfo::Linear)
      return holdsFor(Info.A) && holdsFor(Info.B);
    const Definition *Source = Values.definitionOf(Term);
    // `delete[]` starts from the length that the table itself keeps.
    if (!Source)
      return Info.Summary || Values.sourceOf(Term) == Table;
    return (llvm::Instruction::isCast(Source->Opcode) ||
            llvm::is_contained({llvm::Instruction::Add, llvm::Instruction::Sub,
                                llvm::Instruction::Mul},
                               Source->Opcode)) &&
           holdsFor(Source->A.Symbol) && holdsFor(Source->B.Symbol);
  }
};

class UseAfterFree final : public Checker {
public:
  using Checker::Checker;

  void onFreedAccess(ObservedPath Path, const ObjectAccess &Access,
                     FreedObject Freed) override {
    reportUse(*Path, Freed, describe(Access), stepOf(Access));
  }

  /// A free of one of the many buffers of a table does not say which. In the
  /// loop that frees them, the next iteration has another one.
  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &All) override {
    const ObjectState &Object = Mem.object(*Path, Access.Object);
    if (!Object.FreedAt || Mem.kind(Access.Object) != ObjectKind::Managed)
      return;
    if (const FreedObject Freed = findOnSomePath(*Path, All))
      return reportUse(*Path, Freed, describe(Access), stepOf(Access));
    if (doubts(*Path, Access.Object, All))
      return reportUse(*Path, {Access.Object, Confidence::may()},
                       describe(Access));
    if (!Stack.standsForMany(Mem.info(Access.Object).Origin))
      return;
    auto MayBeFreed = [&](const Value &Address) {
      const Value Freed = Mem.object(*Path, Address.Base).Freed;
      return Path->Path.range(Freed).contains(1) &&
             !Mem.values().isForgotten(Freed);
    };
    if (!Stack.isInLoopAround(Object.FreedAt) &&
        llvm::all_of(All.Addresses, MayBeFreed) &&
        llvm::any_of(Path->Path.alternatives(Object.Freed),
                     std::mem_fn(&Value::Symbol)) &&
        isNew(Access.At, Confidence::may()) && isInTable(*Path, Access.Object))
      reportUse(*Path, {Access.Object, Confidence::may()}, describe(Access));
  }

  bool needsFootprint(const State &S, const DeviceUse &Use,
                      const StreamSet &) const override {
    return Mem.kind(Use.Object) == ObjectKind::Managed &&
           S.Path.range(Mem.object(S, Use.Object).Freed).contains(1);
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    if (Work.Captured)
      return;
    for (const DeviceUse &Use : Work.What.Uses)
      if (Use.Happens.certain() && Mem.object(*Path, Use.Object).FreedAt)
        if (const FreedObject Freed = findOnAnyPath(*Path, Use.Pointer))
          reportUse(*Path, Freed,
                    quoted(Work.What.Name) + " uses " + describe(Freed.Object),
                    stepOf(Work));
  }

  void onRelease(ObservedPath Path, const Release &Again) override {
    if (Again.Expects != MemoryKind::Managed)
      return;
    FreedObject Freed = findOnAnyPath(*Path, Again.Pointer);
    if (!Freed || isNextInTable(*Path, Freed))
      Freed = findRepeated(*Path, Again.Pointer);
    if (Freed && !Mem.object(*Path, Freed.Object).Reset)
      reportUse(*Path, Freed,
                quoted(Again.Call) + " is given " + describe(Freed.Object));
  }

private:
  /// The surest case that can happen.
  FreedObject findOnSomePath(const State &S, const Targets &All) {
    FreedObject Surest;
    for (auto &[Freed, When] : findFreedCases(Mem, S, All)) {
      // Outside a table, `doubts` tells old buffers from new ones.
      if (!isNew(Stack.here(), Freed.Trust) ||
          (!Freed.Trust.must() && Mem.info(Freed.Object).Merged &&
           !isInTable(S, Freed.Object)))
        continue;
      const Feasibility Path = Findings.feasibility(When);
      Freed.Trust &= Confidence::knownIf(Path == Feasibility::Possible);
      if (Freed.Trust.certain())
        return Freed;
      if (Path != Feasibility::Impossible)
        Surest = Freed;
    }
    return Surest;
  }

  FreedObject findOnAnyPath(const State &S, const Value &Pointer) {
    const Targets All = Mem.targets(S, Pointer);
    const FreedObject Always = findFreed(Mem, S, All);
    if (const FreedObject Freed = Always ? Always : findOnSomePath(S, All))
      return Freed;
    for (const Value &Address : All.Addresses)
      if ((!All.only() ||
           comesFromSummary(Mem.values(), Mem.object(S, Address.Base).Freed)) &&
          doubts(S, Address.Base, All))
        return {Address.Base, Confidence::may()};
    return {};
  }

  /// For the cases that a loop's summary has blurred, once for each object. A
  /// pointer with one target may have lost it in an earlier iteration, or to a
  /// count of references.
  bool doubts(const State &S, ObjectId Target, const Targets &All) {
    const ValueTable &Values = Mem.values();
    const ObjectState &Object = Mem.object(S, Target);
    auto IsBlurred = [&](const Value &Freed) {
      return Freed.Symbol && !keepsItsPaths(Values, Freed) &&
             S.Path.range(Freed).contains(1);
    };
    if (!Object.FreedAt || Doubted.contains(Target) ||
        isStillContained(Mem, S, S.Path, All.Pointer, Target))
      return false;
    const bool IsInStep = comesFromSummary(Values, All.Pointer);
    const bool MayDangle =
        (All.only() && !IsInStep &&
         !Stack.standsForMany(Mem.info(Target).Origin) &&
         llvm::any_of(S.Path.alternatives(Object.Freed), IsBlurred)) ||
        ((IsInStep || (All.only() && comesFromSummary(Values, Object.Freed))) &&
         mayDangle(Mem, S, All.Pointer, Target) && !isInTable(S, Target));

    return MayDangle && Doubted.insert(Target).second;
  }

  /// Whether the call that freed one element of a table may now have another:
  /// in its next iteration, or for another caller, as in a destructor.
  bool isNextInTable(const State &S, FreedObject Freed) const {
    const ContextId Then = Mem.object(S, Freed.Object).FreedAt,
                    Now = Stack.here();
    return !Freed.Trust.certain() &&
           Stack.location(Then) == Stack.location(Now) &&
           (Stack.isInLoopAround(Then) ||
            Stack.callPath(Then) != Stack.callPath(Now)) &&
           isInTable(S, Freed.Object);
  }

  /// Whether a loop may come to one element twice, as with `table[i % n]` or
  /// `table[order[i]]`.
  bool mayRevisit(const Value &Pointer) const {
    const TableAccess &Read = Mem.tableLog().LastPointer;
    const Steadiness Steady{Mem.values(), Stack.enclosing().SummaryBegan,
                            Read.Slot.Base};
    return Stack.enclosing().InLoopSummary && Read.Content == Pointer &&
           !Steady.holdsFor(Read.Slot.Symbol);
  }

  /// An element of a table that may have been freed through another, or before.
  FreedObject findRepeated(const State &S, const Value &Pointer) const {
    for (const Value &Address : Mem.targets(S, Pointer).Addresses)
      if (Mem.kind(Address.Base) == ObjectKind::Managed &&
          (Mem.info(Address.Base).IsRepeated || mayRevisit(Pointer)) &&
          S.Path.range(Mem.object(S, Address.Base).Freed).contains(1))
        return {Address.Base, Confidence::may()};
    return {};
  }

  /// That is, in a place that stands for many.
  bool isInTable(const State &S, ObjectId Object) const {
    bool Found = false;
    auto Search = [&](const auto &Places) {
      for (const auto &Element : Places)
        Mem.values().forEachAddress(Element.Content, [&](const Value &Address) {
          Found |= Address.Base == Object;
        });
    };
    S.Heap.forEach([&](ObjectId, const Shared<ObjectState> &Holder) {
      Search(Holder->Bytes.WeakCells);
      if (Holder->IsSummary)
        Search(Holder->Bytes.Cells);
    });
    return Found;
  }

  void reportUse(const State &S, FreedObject Freed, const std::string &Action,
                 StoryStep Step = {}) {
    reportHere(
        {.Trust = Freed.Trust,
         .Message = Action + " after it was freed",
         .Notes = {allocationNote(Freed.Object),
                   note(Mem.object(S, Freed.Object).FreedAt, "it is freed here",
                        {StoryStep::Change, "free"})},
         .Step = std::move(Step)});
  }

  llvm::DenseSet<ObjectId> Doubted;
};

} // namespace

RuleDefinition defineUseAfterFree() {
  return RuleDefinition::of<UseAfterFree>();
}

} // namespace umguard
