// After a discard, memory holds arbitrary bytes until it is written again.

#include "passes/analysis/events/LaunchedAccesses.h"
#include "passes/rules/support/Checker.h"

#include <set>

namespace umguard {
namespace {

/// The interpreter takes a kernel to refill all that lies within its bounds.
/// For each object whose only writer since the discard is one kernel, this has
/// what was discarded before, so that a read can ask whether the kernel skipped
/// its bytes.
struct Refills : PathFact {
  struct Refill {
    DiscardedBytes Before;
    std::shared_ptr<const LaunchedAccesses> By;

    bool operator==(const Refill &) const = default;
  };
  std::map<ObjectId, Refill> All;

  void join(const Refills &Other) {
    std::erase_if(All, [&](const auto &Mine) {
      return !llvm::is_contained(Other.All, Mine);
    });
  }
  bool operator==(const Refills &) const = default;
};

/// For each object that has been discarded, the first places that have written
/// it since. A path that skips the discard or a refill stays apart.
struct Rewritten : PathFact {
  static constexpr bool KeepsPathsApart = true;
  std::map<ObjectId, std::set<ContextId>> Objects;

  bool operator==(const Rewritten &) const = default;
};

class UseAfterDiscard final : public Checker {
public:
  using Checker::Checker;

  static bool appliesTo(const Target &On) {
    return On.Profile.ConcurrentAccess;
  }

  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &) override {
    if (Access.Reads)
      checkRead(Path, Access);
    if (!Access.Writes)
      return;
    forgetRefill(Path, Access.Object);
    noteWrite(Path, Access.Object);
    // In `p[i] = p[i - 1]`, the loop itself has written what it reads.
    if (const auto Read = InLoops.find(Access.Object);
        Read != InLoops.end() && Stack.enclosing().InLoopSummary &&
        Read->second.first != Access.Offset)
      InLoops.erase(Read);
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    if (Work.Captured)
      return;
    for (const DeviceUse &Use : Work.What.Uses)
      if (const std::optional<Confidence> Trust =
              readsDiscarded(*Path, Use, Work.What))
        report(
            claim(*Path, Use.Object, *Trust & Use.Identity,
                  quoted(Work.What.Name) + " reads " + describe(Use.Object)));
    for (const DeviceUse &Use : Work.What.Uses)
      if (Use.Writes) {
        noteRefill(Path, Use, Work.What);
        noteWrite(Path, Use.Object);
      }
  }

  void onHint(ObservedPath Path, const HintCall &Hint) override {
    Rewritten Now = Path.get<Rewritten>();
    for (const DeviceUse &Use : Hint.Uses) {
      forgetRefill(Path, Use.Object);
      if (Hint.Kind == HintKind::Discard)
        Now.Objects[Use.Object].clear();
    }
    Path.set(std::move(Now));
  }

  void onEnd() override {
    for (auto &[Object, Read] : InLoops)
      report(std::move(Read.second));
  }

private:
  void noteWrite(ObservedPath Path, ObjectId Object) const {
    const DiscardedBytes &Discarded = Mem.object(*Path, Object).Discarded;
    // Loops over rows and columns skip an area only if both are negative.
    if (Discarded.empty() || (Stack.enclosing().Loops &&
                              Mem.values().definitionOf(Discarded.End.Symbol)))
      return;
    Rewritten Now = Path.get<Rewritten>();
    if (std::set<ContextId> &Places = Now.Objects[Object];
        Places.size() < most(Limit::RefillPlaces))
      Places.insert(Stack.callPath(Stack.here()));
    Path.set(std::move(Now));
  }

  /// The confidence that a read meets `In`. It is at the offset `Byte` or, if
  /// that is undefined, anywhere in `Bytes`. Absent if it cannot.
  std::optional<Confidence> meets(const State &S,
                                  const DiscardedBytes &Discarded,
                                  const DiscardedBytes::Piece &In,
                                  const Range &Bytes, const Value &Byte) const {
    const Range Shared = In.Bytes.intersect(Bytes);
    if (Shared.empty())
      return std::nullopt;
    PathCondition Case = S.Path;
    if (!Discarded.assumeLeft(Mem.values(), Case, In,
                              Byte.defined() ? Byte
                                             : Mem.values().unknown(Shared)))
      return std::nullopt;
    const Feasibility Can = Findings.feasibility(Case);
    if (Can == Feasibility::Impossible)
      return std::nullopt;
    return In.Trust & Confidence::mustIf(Can == Feasibility::Possible);
  }

  /// Likewise for all the pieces.
  std::optional<Confidence> among(const State &S,
                                  const DiscardedBytes &Discarded,
                                  const Range &Bytes,
                                  const Value &Byte = {}) const {
    const Enclosing &Around = Stack.enclosing();
    const bool EndIsKnown =
        Bytes.high() < INT32_MAX ||
        (Byte.defined() &&
         (!Around.InLoopSummary ||
          boundInLoop(Mem.values(), S.Path, Byte, Around.SummaryBegan)
              .defined()));
    std::optional<Confidence> Best;
    for (const DiscardedBytes::Piece &One : Discarded.Pieces) {
      if (Best && Best->must())
        break;
      // A read without a known end may stop short of what is left.
      if (const auto Trust = meets(S, Discarded, One, Bytes, Byte))
        Best = *Trust & Confidence::mustIf(EndIsKnown ||
                                           (Discarded.Writes.empty() &&
                                            One.Bytes.contains(Bytes.low())));
    }
    return Best;
  }

  void checkRead(ObservedPath Path, const ObjectAccess &Access) {
    const Value Byte =
        Access.Size && *Access.Size <= PointerSize ? Access.Offset : Value();
    std::optional<Confidence> Trust =
        among(*Path, Mem.object(*Path, Access.Object).Discarded, Access.bytes(),
              Byte);
    const auto &All = Path.get<Refills>().All;
    if (const auto Last = All.find(Access.Object); Last != All.end()) {
      const Touches Written =
          Last->second.By->touches(Mem.values(), Path->Path, Probe::Writes,
                                   {Access.Offset, Access.Size});
      if (Written == Touches::Never)
        Trust = among(*Path, Last->second.Before, Access.bytes(), Byte);
      else if (Written == Touches::Surely && Access.Start.single())
        return;
    }
    if (!Trust)
      return;
    Claim New = claim(*Path, Access.Object, *Trust & Access.Identity,
                      "host reads " + describeTarget(Access));
    if (Stack.enclosing().InLoopSummary && !Access.Start.single())
      InLoops.try_emplace(Access.Object, Access.Offset, std::move(New));
    else
      report(std::move(New));
  }

  std::optional<Confidence> readsDiscarded(const State &S, const DeviceUse &Use,
                                           const GpuWork &By) const {
    const DiscardedBytes &Discarded = Mem.object(S, Use.Object).Discarded;
    if (!Use.Exact) {
      // A kernel without a footprint may read all that it can reach.
      const bool MayRead =
          By.Is == GpuWork::Kernel || (Use.ReadsFirst && Use.Offset);
      const std::optional<Confidence> Trust =
          MayRead ? among(S, Discarded, Use.bytes()) : std::nullopt;
      return Trust ? std::optional(*Trust & Use.Happens) : std::nullopt;
    }
    std::optional<Confidence> Best;
    for (const DiscardedBytes::Piece &One : Discarded.Pieces) {
      const Range Shared =
          Use.Begin ? One.Bytes.intersect(Use.bytes()) : One.Bytes;
      const std::optional<Confidence> Trust =
          Use.Reads ? meets(S, Discarded, One, Shared, {}) : std::nullopt;
      if (!Trust)
        continue;
      // A kernel that clears only some of what it reads mostly misses one end.
      for (const Range &Part : {Shared, Range::exactly(Shared.low()),
                                Range::exactly(Shared.high())}) {
        if (Part.low() == Range::Max)
          continue;
        const Touches Read = Use.Exact->touches(
            Mem.values(), S.Path, Probe::ReadsFirst,
            {Value::constant(Part.low()),
             Part.high() == Range::Max
                 ? std::nullopt
                 : std::optional(Part.high() - Part.low() + 1)});
        if (Read != Touches::Never && !(Best && Best->must()))
          Best = *Trust &
                 Confidence::mustIf(Read == Touches::Surely && Use.Through &&
                                    Discarded.Writes.empty());
      }
    }
    return Best;
  }

  void noteRefill(ObservedPath Path, const DeviceUse &Use, const GpuWork &By) {
    const DiscardedBytes &Before = Mem.object(*Path, Use.Object).Discarded;
    if (Before.empty() || !Use.Exact ||
        Path.get<Refills>().All.contains(Use.Object) ||
        llvm::count_if(By.Uses, [&](const DeviceUse &Other) {
          return Other.Writes && Other.Object == Use.Object;
        }) > 1)
      return forgetRefill(Path, Use.Object);
    Refills Now = Path.get<Refills>();
    Now.All[Use.Object] = {Before, Use.Exact};
    Path.set(std::move(Now));
  }

  static void forgetRefill(ObservedPath Path, ObjectId Object) {
    if (!Path.get<Refills>().All.contains(Object))
      return;
    Refills Now = Path.get<Refills>();
    Now.All.erase(Object);
    Path.set(std::move(Now));
  }

  Claim claim(const State &S, ObjectId Object, Confidence Trust,
              const std::string &Action) const {
    return {.At = Stack.here(),
            .Trust = Trust & Stack.enclosing().Path,
            .Message = Action + " after its contents were discarded",
            .Notes = {allocationNote(Object),
                      note(Mem.object(S, Object).DiscardedAt,
                           "they are discarded here",
                           {StoryStep::Change, "discard"})}};
  }

  /// Reads, with their offsets, that stand for any iteration of a loop.
  std::map<ObjectId, std::pair<Value, Claim>> InLoops;
};

} // namespace

RuleDefinition defineUseAfterDiscard() {
  return RuleDefinition::of<UseAfterDiscard>();
}

} // namespace umguard
