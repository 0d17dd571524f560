// Where the interpreter is, and names for the places where it has been.

#ifndef UMGUARD_PASSES_ANALYSIS_CALLSTACK_H
#define UMGUARD_PASSES_ANALYSIS_CALLSTACK_H

#include "common/report/Report.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <vector>

namespace llvm {
class Instruction;
} // namespace llvm

namespace umguard {

/// An instruction with the calls and loop iterations around it. 0 is none.
using ContextId = std::uint32_t;

struct UserFrame {
  const llvm::Instruction *At = nullptr;
  Location Loc;
  /// The next frame inwards runs on a thread of its own, or as a host function.
  bool StartsThread = false;
  /// The next frame inwards, or the event itself, lies in a system function.
  bool CallsLibrary = false;
};

class CallStack {
public:
  /// An iteration is its number, from 0.
  enum Step : std::int32_t { Call = -1, ThreadStart = -2, AnyIteration = -3 };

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

  ContextId here();
  /// The same calls without the iterations.
  ContextId callPath(ContextId C) const { return Nodes[C].CallPath; }
  /// Innermost first.
  llvm::SmallVector<UserFrame, 4> frames(ContextId C) const;
  Location location(ContextId C) const;

private:
  struct Entry {
    const llvm::Instruction *At;
    std::int32_t Step;
    /// Made when first needed, since most calls never need a name.
    ContextId Id;
  };
  struct Node {
    const llvm::Instruction *At = nullptr;
    std::int32_t Step = Call;
    ContextId Parent = 0;
    ContextId CallPath = 0;
  };

  ContextId intern(ContextId Parent, const llvm::Instruction *At,
                   std::int32_t Step);

  const llvm::Instruction *Current = nullptr;
  std::vector<Entry> Entries;
  std::vector<Node> Nodes{1};
  llvm::DenseMap<std::uint64_t, ContextId> Interned;
};

} // namespace umguard

#endif
