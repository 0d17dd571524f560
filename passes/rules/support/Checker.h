// The base of every rule.

#ifndef UMGUARD_PASSES_RULES_SUPPORT_CHECKER_H
#define UMGUARD_PASSES_RULES_SUPPORT_CHECKER_H

#include "passes/analysis/events/Observer.h"
#include "passes/analysis/events/Target.h"
#include "passes/ir/FunctionNames.h"
#include "passes/rules/support/Reporter.h"

#include <memory>

namespace umguard {

class TraceRecorder;

/// What a rule can see of an analysis, and where it reports.
struct RuleContext {
  const Target &Machine;
  const Memory &Mem;
  const CallStack &Stack;
  const WorkTable &Works;
  Reporter &Findings;
  /// Null unless a trace is being recorded.
  TraceRecorder *Trace;
};

/// A rule overrides the events of `Observer` that it listens to, and hides the
/// static members below that do not suit it.
class Checker : public Observer, protected RuleContext {
public:
  Checker(Rule Id, const RuleContext &Context) : RuleContext(Context), Id(Id) {}

  /// Whether the rule can be broken on such a machine. If not, it is not run.
  static bool appliesTo(const Target &) { return true; }
  /// Whether a check for `On` looks for all that the rule can find, so that a
  /// suppression which hides nothing is stale.
  static bool isComplete(const Target & /*On*/) { return true; }
  static constexpr bool NeedsTrace = false;

protected:
  bool isNew(ContextId At, Confidence Trust = {}) const {
    return Findings.isNew(Id, At, Trust);
  }
  Finding *report(Claim New) { return Findings.report(Id, std::move(New)); }
  /// At the current instruction, and no more confident than the path to it.
  Finding *reportHere(Claim New);
  /// That `Test` has this `Outcome` for all inputs on the path. Absent if it
  /// has it for none.
  std::optional<Confidence> confidenceIn(const PathCondition &Path,
                                         const Value &Test, bool Outcome) const;

  Note note(ContextId At, std::string Message) const {
    return {Stack.location(At), std::move(Message)};
  }
  /// A note that is also drawn in the timeline, on the thread of `At`.
  Note note(ContextId At, std::string Message, StoryStep Step) const;
  /// The quoted name of an object, or else a description.
  std::string describe(ObjectId Object) const;
  /// Likewise, but the name of the pointer that is used is preferred. `Work` is
  /// where the conflicting work is queued, if there is any.
  std::string describeTarget(const ObjectAccess &Access,
                             ContextId Work = 0) const;
  /// As in "host writes 'x'".
  std::string describe(const ObjectAccess &Access, ContextId Work = 0) const;
  static StoryStep stepOf(const ObjectAccess &Access) {
    return {StoryStep::Access, Access.Writes ? "write" : "read"};
  }
  StoryStep stepOf(const Submission &Work) const {
    return {.Is = StoryStep::Work,
            .Label = Work.What.Name,
            .Stream = describeStream(Work.On.Streams.front().Id)};
  }
  std::string describeStream(HandleId Stream) const {
    return umguard::describeStream(Mem, Stack, Stream);
  }
  Note allocationNote(ObjectId Object) const;

  const Rule Id;
};

/// How to run a rule. The file of the rule `Foo` defines `defineFoo`.
struct RuleDefinition {
  std::unique_ptr<Checker> (*Create)(Rule, const RuleContext &);
  bool (*AppliesTo)(const Target &);
  bool (*IsComplete)(const Target &);
  bool NeedsTrace;

  template <typename Class> static RuleDefinition of() {
    return {
        [](Rule Id, const RuleContext &Context) -> std::unique_ptr<Checker> {
          return std::make_unique<Class>(Id, Context);
        },
        Class::appliesTo, Class::isComplete, Class::NeedsTrace};
  }
};

#define RULE(Id, ...) RuleDefinition define##Id();
#include "common/report/Rules.def"

} // namespace umguard

#endif
