// Decides how a call is run: by its body, by its description, or not at all.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_CALLS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_CALLS_H

#include "passes/analysis/domain/State.h"

#include "llvm/ADT/DenseSet.h"

#include <unordered_map>

namespace llvm {
class CallBase;
class Function;
} // namespace llvm

namespace umguard {

class Engine;

/// One call of a function, with the values of its arguments.
struct Invocation {
  /// Null if the target of an indirect call is not known.
  const llvm::Function *Callee;
  llvm::ArrayRef<Value> Arguments;
  /// Null for an entry point or a callback.
  const llvm::CallBase *Site;
};

using DescribedCall = Outcomes (*)(Engine &, State, const Invocation &);

/// How a function has been used in this run.
struct CallRecord {
  /// The calls that have ended, and the steps that they took with their
  /// callees.
  std::uint64_t Completed = 0;
  std::uint64_t Cost = 0;
  /// Those of them that began while GPU work may have been pending.
  std::uint64_t WhileBusy = 0;
  bool HasReturned = false;
  bool HasThrown = false;
  /// The calls in progress, and the counts when the first of them began.
  unsigned Active = 0;
  std::uint64_t FirstStep = 0;
  std::uint64_t FirstFork = 0;
  /// A call in progress stands for all deeper recursion.
  bool InRecursionSummary = false;
  /// Its recursion has had its share of the budget, which it gets only once.
  bool HasOverrun = false;
  /// A digest of the objects that each interpreted call could reach, for those
  /// that were considered for skipping.
  llvm::SmallDenseSet<std::uint64_t, 2> Situations;
};

class Calls {
public:
  explicit Calls(Engine &E) : E(E) {}

  /// A call that cannot return has no outcomes.
  Outcomes call(State S, const Value &Callee, llvm::ArrayRef<Value> Arguments,
                const llvm::CallBase *Site = nullptr);
  /// Runs the body, even if a description replaces it.
  Outcomes callBody(State S, const Invocation &Call);
  /// Whether the body of `F` has been run.
  bool reached(const llvm::Function &F) const;
  const auto &records() const { return Records; }

private:
  Outcomes forEachCase(const State &S, const Value &Choice,
                       llvm::function_ref<Outcomes(State, const Value &)> Run);
  Outcomes callDescribed(State S, const Invocation &Call);
  Outcomes callLostTarget(State S, const Invocation &Call);
  Outcomes interpret(State S, const Invocation &Call, CallRecord &Record);
  Outcomes summarizeRecursion(State S, const Invocation &Call,
                              CallRecord &Record);

  Engine &E;
  std::unordered_map<const llvm::Function *, CallRecord> Records;
};

} // namespace umguard

#endif
