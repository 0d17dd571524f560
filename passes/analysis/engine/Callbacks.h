// The user's functions that code out of view may call.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_CALLBACKS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_CALLBACKS_H

#include "passes/analysis/domain/Memory.h"
#include "passes/analysis/engine/Closures.h"
#include "passes/analysis/engine/HandedObjects.h"
#include "passes/analysis/events/CallStack.h"
#include "passes/analysis/threads/ThreadTable.h"
#include "passes/summary/Functions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"

#include <map>

namespace umguard {

/// A test that GoogleTest has been told of.
struct UnitTest {
  /// Null if the suite has no such function.
  Value SetUpSuite = {};
  /// The function that makes its fixture.
  Value Create = {};
};

/// How many of the program's exit handlers a path has seen registered.
struct HandlersSeen : PathFact {
  std::size_t Count = 0;

  void join(const HandlersSeen &Other) { Count = std::max(Count, Other.Count); }
  bool operator==(const HandlersSeen &) const = default;
};

/// The paths that have ended, by that number.
using ExitsByHandlers = std::map<std::size_t, Outcomes>;

/// A callback as it was handed over.
struct Registration {
  Closure Handed;
  Location Loc;
  /// Holds what the library has copied, such as a temporary `std::function`.
  State Then;
  /// The function that it was given to, if that is known.
  const llvm::Function *Receiver = nullptr;
};

/// Collects callbacks, and the state in which to run them. That is the state at
/// the last call out of view before the program begins to free what it has set
/// up, which is where an event loop starts.
class Callbacks {
public:
  Callbacks(const Functions &Summaries, const Memory &Mem,
            const CallStack &Stack, HandedObjects &Handed)
      : Summaries(Summaries), Mem(Mem), Stack(Stack), Handed(Handed) {}

  /// Notes a call into code out of view, and the functions that it is given:
  /// directly, in a struct, or as the virtual functions of an object. If
  /// `Callee` is a template, also the lambdas that its body names.
  void noteCall(const State &S, const llvm::Function *Callee,
                llvm::ArrayRef<Value> Arguments);
  /// Notes the functions in an object that a library's caller can read.
  void noteExport(const State &S, const Value &Object);
  /// `F` is not run, so all the functions that it names count as handed over.
  void noteUnseenCaller(const llvm::Function &F) { Given.insert(&F); }
  /// A call had an unknown target, which may be any callback.
  void noteUnknownTarget() { UnknownTarget = true; }
  void noteAllocation() { SettingUp |= !Handed.inOpenCall(); }
  void noteRelease() { SettingUp &= Handed.inOpenCall(); }
  /// The callbacks run from here, whatever the program does later.
  void noteEventLoop(const State &S);
  /// The same for one turn of an event loop, unless the set-up is over.
  void noteDispatch(const State &S);
  void addTest(UnitTest New) { Tests.push_back(New); }
  void addExitHandler(State &S, ExitHandler New);
  /// The ended paths that run the same handlers as `S`.
  Outcomes &exitsLike(const State &S) {
    return Exits[S.Facts.get<HandlersSeen>().Count];
  }

  /// All that was handed over, and all that this names in turn.
  llvm::SetVector<const llvm::Value *> handedOver() const;
  /// Those that were given directly.
  const std::vector<Registration> &registered() const { return Registered; }
  /// Those that were given directly, and then those that lie deeper within what
  /// was given, as it is in `S`.
  std::vector<Registration> registrations(const State &S) const;
  bool sawUnknownTarget() const { return UnknownTarget; }
  const std::optional<State> &stateAfterSetUp() const { return Ready; }
  std::vector<UnitTest> takeTests() { return std::exchange(Tests, {}); }
  ExitsByHandlers takeExits() { return std::exchange(Exits, {}); }
  std::vector<ExitHandler> takeExitHandlers() {
    return std::exchange(ExitHandlers, {});
  }

private:
  void record(const State &S, llvm::ArrayRef<Closure> Found,
              const llvm::Function *Receiver, bool AreArguments);
  void addCallOperators(const State &S, const llvm::Value &Root,
                        std::vector<Closure> &Found);

  const Functions &Summaries;
  const Memory &Mem;
  const CallStack &Stack;
  HandedObjects &Handed;
  llvm::SetVector<const llvm::Value *> Given;
  std::vector<Registration> Registered;
  /// The code and tables of libraries that have been searched for lambdas.
  llvm::SetVector<const llvm::Value *> Searched;
  bool UnknownTarget = false;
  bool SettingUp = true;
  std::optional<State> Ready;
  std::vector<UnitTest> Tests;
  std::vector<ExitHandler> ExitHandlers;
  ExitsByHandlers Exits;
};

} // namespace umguard

#endif
