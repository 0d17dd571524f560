// Runs a function that no code in view calls.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_ENTRYRUNNER_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_ENTRYRUNNER_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

class EntryRunner {
public:
  explicit EntryRunner(Engine &E) : E(E) {}

  Value addressOf(const llvm::Constant &C) const {
    return E.memory().valueOf(C, PathCondition(E.values()));
  }
  /// An exception that leaves it ends the program, so no outcome has one.
  Outcomes enter(State S, const Value &Function,
                 llvm::ArrayRef<Value> Arguments = {}) const;
  /// Runs `Function` from each of `Starts`, and keeps their results.
  Outcomes then(Outcomes Starts, const Value &Function,
                llvm::ArrayRef<Value> Arguments = {}) const;

private:
  Engine &E;
};

} // namespace umguard

#endif
