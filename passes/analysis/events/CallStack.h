// Where the interpreter is, and names for the places where it has been.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_CALLSTACK_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_CALLSTACK_H

#include "common/report/Report.h"
#include "passes/analysis/domain/State.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <vector>

namespace llvm {
class Instruction;
} // namespace llvm

namespace umguard {

/// A call, or the innermost instruction, in the user's own code.
struct UserFrame {
  const llvm::Instruction *At = nullptr;
  Location Loc;
  /// The next frame inwards runs on a thread of its own, or as a host function.
  bool StartsThread = false;
  bool StartsHostFunction = false;
  /// The next frame inwards, or the event itself, lies in a system function.
  bool CallsLibrary = false;
  /// The calls that lead to this frame.
  ContextId Callers = 0;
};

/// What the calls, loops and branches around the current instruction imply.
/// Each member is set for the extent of a scope, with `llvm::SaveAndRestore`.
struct Enclosing {
  ThreadId Thread = 0;
  /// The host function, queued on a stream, that is running.
  std::optional<WorkTag> HostFunction;
  /// Forgotten if a test of a forgotten number led here.
  Confidence Path;
  /// The work that was pending at such a test. The number may be the very flag
  /// that says so, as in `if (!slot.busy)`. It says nothing of later work.
  llvm::SmallVector<WorkTag, 0> DoubtedWork;
  /// The run began at a function whose callers are left out. They may never ask
  /// for a launch that is made on a forgotten path.
  bool CallersLeftOut = false;
  /// The run began at a function that nothing in the executable calls. So
  /// nothing gives it a function to call back, either.
  bool NeverCalled = false;
  /// Selectors below this one were made before some path branched away from
  /// here, by a test that may have looked at what they select.
  SymbolId LastDivergence = 0;
  unsigned Loops = 0;
  /// The work that was pending, and the threads that were running, when the
  /// innermost of them began.
  llvm::ArrayRef<Work> PendingAtLoop;
  llvm::ArrayRef<ThreadId> RunningAtLoop;
  /// One of those loops is being summarised, so this stands for any iteration.
  bool InLoopSummary = false;
  /// When the outermost such summary began.
  ValueTable::Mark SummaryBegan;
  /// The container on which the user's code has last called a library's method.
  /// It has no bytes if that method destroys it.
  std::optional<Container> Receiver;
  /// What the innermost variadic function was given for its `...`.
  llvm::ArrayRef<Value> VariadicArguments;
  /// The step at which the outermost call that cannot reach CUDA began.
  std::optional<std::uint64_t> HostOnlySince;
  /// If this call depends on an order that code out of view chooses: the notes
  /// that tell of that order.
  std::vector<Note> CallOrder;
  /// Code out of view made this call, and it has no managed memory of the
  /// program's to pass in.
  bool OutsideIsUnmanaged = false;
};

class CallStack {
public:
  /// How a scope is entered. An unrolled iteration is its number, from 0.
  enum Step : std::int32_t {
    Call = -1,
    ThreadStart = -2,
    AnyIteration = -3,
    HostFunctionStart = -4
  };

  /// Enters a call from the current instruction, or an iteration of a loop.
  class Scope {
  public:
    Scope(CallStack &Stack, std::int32_t Step)
        : Stack(Stack), Resume(Stack.Current) {
      Stack.Entries.push_back({Stack.Current, Step, 0});
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() {
      Stack.Entries.pop_back();
      Stack.Current = Resume;
    }

  private:
    CallStack &Stack;
    const llvm::Instruction *Resume;
  };

  void moveTo(const llvm::Instruction *I) { Current = I; }
  const llvm::Instruction *current() const { return Current; }
  std::size_t depth() const { return Entries.size(); }
  /// The innermost instruction of the user's own code, or null.
  const llvm::Instruction *userInstruction() const;
  /// The current instruction and then each call that it is in, up to the start
  /// of its thread.
  llvm::SmallVector<const llvm::Instruction *> calls() const;

  /// Whether a `try` of the user's encloses the current instruction.
  bool isInsideTry() const;

  const Enclosing &enclosing() const { return Around; }
  Enclosing &enclosing() { return Around; }

  ContextId here() const;
  /// The same calls without the iterations.
  ContextId callPath(ContextId C) const { return Nodes[C].CallPath; }
  /// Whether the innermost loop around `C` was being summarised, so that `C`
  /// stands for many iterations.
  bool standsForMany(ContextId C) const;
  /// Whether the innermost loop around `C` has been running since then.
  bool isInLoopAround(ContextId C) const;
  /// Names the current place by the calls and iterations since its thread
  /// began, or by the calls alone. The threads of a team agree on it.
  std::uint64_t placeInThread(bool WithIterations) const;
  /// Innermost first.
  llvm::SmallVector<UserFrame, 4> frames(ContextId C) const;
  /// The same without their locations, which are costly.
  llvm::SmallVector<UserFrame, 4> bareFrames(ContextId C) const;
  /// The first of those. It has no instruction if there is none.
  UserFrame innermostFrame(ContextId C) const;
  /// That of the innermost frame.
  Location location(ContextId C) const;

private:
  struct Entry {
    const llvm::Instruction *At;
    std::int32_t Step;
    /// Made when first needed, since most calls never need a name.
    mutable ContextId Id;
  };
  struct Node {
    const llvm::Instruction *At = nullptr;
    std::int32_t Step = Call;
    ContextId Parent = 0;
    ContextId CallPath = 0;
  };

  const Node &iterationAround(ContextId C) const;
  ContextId intern(ContextId Parent, const llvm::Instruction *At,
                   std::int32_t Step) const;

  Enclosing Around;
  const llvm::Instruction *Current = nullptr;
  std::vector<Entry> Entries;
  mutable std::vector<Node> Nodes{1};
  mutable llvm::DenseMap<std::uint64_t, ContextId> Interned;
};

} // namespace umguard

#endif
