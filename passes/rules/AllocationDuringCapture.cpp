// A graph cannot hold an allocation of managed memory. So unless the modes are
// relaxed, the call fails during a capture, and the capture is lost too.

#include "passes/analysis/events/Captures.h"
#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class AllocationDuringCapture final : public Checker {
public:
  using Checker::Checker;

  void onAllocation(ObservedPath Path, const std::string &Call,
                    ObjectId) override {
    // A pool's allocation is ordered in a stream, or reuses memory.
    if (!llvm::StringRef(Call).ends_with_insensitive("allocManaged"))
      return;
    const Allocation New{Stack.callPath(Stack.here()), Call,
                         Path.get<ThreadCaptureMode>().Mode};
    for (const Capture &Open : Path.get<OpenCaptures>().All)
      check(New, Open, Open.Thread == Stack.enclosing().Thread,
            Stack.enclosing().Path);
    forEachBeside(*Path, Captures, [&](const Capture &Other) {
      check(New, Other, /*Own=*/false, Confidence::may());
    });
    remember(*Path, Allocations, New);
  }

  void onCaptureBegin(ObservedPath Path) override {
    const Capture &New = Path.get<OpenCaptures>().All.back();
    forEachBeside(*Path, Allocations, [&](const Allocation &Other) {
      check(Other, New, /*Own=*/false, Confidence::may());
    });
    remember(*Path, Captures, New);
  }

private:
  using Capture = OpenCaptures::Capture;
  struct Allocation {
    ContextId At;
    std::string Call;
    std::optional<CaptureMode> Mode;
  };
  /// A thread is run to its end where it starts. So its calls are kept, each
  /// with the locks that it held, for those that run beside it.
  template <typename Event>
  using History =
      std::map<ThreadId, std::map<ContextId, std::pair<Event, LockSet>>>;

  template <typename Event>
  void remember(const State &S, History<Event> &Into, const Event &New) {
    if (const ThreadId Me = Stack.enclosing().Thread)
      Into[Me].try_emplace(New.At, New, S.Now->Locks);
  }

  template <typename Event, typename Visitor>
  void forEachBeside(const State &S, History<Event> &Past, Visitor Visit) {
    for (ThreadId Other : S.Now->Running)
      for (const auto &[At, Made] : Past[Other])
        if (Other != Stack.enclosing().Thread &&
            std::ranges::find_first_of(S.Now->Locks, Made.second) ==
                S.Now->Locks.end())
          Visit(Made.first);
  }

  void check(const Allocation &Made, const Capture &Open, bool Own,
             Confidence Trust) {
    if (!captureForbids(Open.Mode.value_or(CaptureMode::Global),
                        Made.Mode.value_or(CaptureMode::Global), Own))
      return;
    report({.At = Made.At,
            .Trust = Trust & Confidence::mustIf(Open.Mode && Made.Mode),
            .Message = quoted(Made.Call) + " is called while " +
                       (Own ? "a" : "another thread's") +
                       " stream capture forbids it",
            .Notes = {note(Open.At, "the capture of " +
                                        describeStream(Open.Streams.back()) +
                                        " begins here")}});
  }

  History<Allocation> Allocations;
  History<Capture> Captures;
};

} // namespace

RuleDefinition defineAllocationDuringCapture() {
  return RuleDefinition::of<AllocationDuringCapture>();
}

} // namespace umguard
