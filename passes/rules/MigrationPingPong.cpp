// A loop in which the CPU and a kernel take turns on one allocation moves it
// back and forth in each iteration.

#include "passes/rules/support/Checker.h"
#include "passes/trace/TraceRecorder.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

using trace::Event;
using trace::EventKind;

/// The innermost loop around both.
std::optional<Location> commonLoop(const trace::Site &A, const trace::Site &B) {
  for (const trace::Frame *Mine : A.frames())
    for (const Location &Loop : Mine->Loops)
      for (const trace::Frame *Theirs : B.frames())
        if (llvm::is_contained(Theirs->Loops, Loop))
          return Loop;
  return std::nullopt;
}

/// The latest use of an allocation, and the one on the other side before it.
struct History {
  const Event *Latest = nullptr;
  const Event *Before = nullptr;
};

Finding pingPong(const trace::Trace &Facts, const trace::Allocation &Memory,
                 const Event &Host, const Event &Launch, const Location &Loop,
                 const Platform &On) {
  const trace::Frame &Access = *Facts.Sites[*Host.Site].Calls->Innermost;
  const Location &Launched = Facts.Sites[*Launch.Site].Calls->Innermost->Loc;
  Finding Found;
  Found.Id = Rule::MigrationPingPong;
  Found.Level = ruleInfo(Found.Id).DefaultSeverity;
  Found.Loc = Access.Loc;
  Found.Function = Access.Function;
  Found.Message =
      "each iteration moves " +
      (Memory.Name.empty() ? "managed memory" : quoted(Memory.Name)) +
      " to the host here, and back for " + quoted(Launch.Name);
  Found.Notes = {{Launched, quoted(Launch.Name) + " is launched here"},
                 {Loop, "the loop begins here"}};
  if (On.migratesInBulk())
    Found.Notes.push_back({Launched,
                           "on this platform, each launch moves all "
                           "managed memory that the host has touched"});
  return Found;
}

class MigrationPingPong final : public Checker {
public:
  using Checker::Checker;

  /// Where the CPU reaches the GPU's memory in place, nothing moves.
  static bool appliesTo(const Target &On) {
    return !On.Profile.ConcurrentAccess || On.Profile.Migrates;
  }
  static constexpr bool NeedsTrace = true;

  void onEnd() override {
    const trace::Trace &Facts = Trace->finish();
    std::vector<History> Histories(Facts.Allocations.size());
    for (const Event &Now : Facts.Events) {
      const bool OnHost = Now.Kind == EventKind::HostAccess;
      if ((!OnHost && Now.Kind != EventKind::Launch) || Now.Captured ||
          !Facts.Sites[*Now.Site].Calls)
        continue;
      for (const trace::Use &Use : Now.Uses) {
        if (Use.Ambiguous || (!OnHost && !Use.Through))
          continue;
        History &Past = Histories[Use.Allocation];
        const bool Turns = Past.Latest && Past.Latest->Kind != Now.Kind;
        if (Turns && Past.Before) {
          const trace::Site &Here = Facts.Sites[*Now.Site];
          const auto Loop = commonLoop(Here, Facts.Sites[*Past.Latest->Site]);
          const auto Trip = commonLoop(Facts.Sites[*Past.Before->Site],
                                       Facts.Sites[*Past.Latest->Site]);
          if (Loop && Loop == Trip)
            Findings.add(pingPong(Facts, Facts.Allocations[Use.Allocation],
                                  OnHost ? Now : *Past.Latest,
                                  OnHost ? *Past.Latest : Now, *Loop,
                                  Machine.Profile));
        }
        if (Turns)
          Past.Before = Past.Latest;
        if (Turns || !Past.Latest ||
            !commonLoop(Facts.Sites[*Now.Site],
                        Facts.Sites[*Past.Latest->Site]))
          Past.Latest = &Now;
      }
    }
  }
};

} // namespace

RuleDefinition defineMigrationPingPong() {
  return RuleDefinition::of<MigrationPingPong>();
}

} // namespace umguard
