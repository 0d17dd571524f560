// Calls: to a body, to a row of the table of effects, or into the unknown.

#ifndef UMGUARD_PASSES_ANALYSIS_CALLS_H
#define UMGUARD_PASSES_ANALYSIS_CALLS_H

#include "passes/analysis/State.h"

namespace llvm {
class CallBase;
class Function;
} // namespace llvm

namespace umguard {

struct Machine;

/// Runs the static initialisers, `main`, and all that only unseen code calls.
void runEntryPoints(Machine &M);

/// `Site` is null for an entry point or a callback. A call that cannot return
/// has no outcomes.
Outcomes call(Machine &M, State S, const Value &Callee,
              llvm::ArrayRef<Value> Arguments,
              const llvm::CallBase *Site = nullptr);

Outcomes callIntrinsic(Machine &M, State S, const llvm::CallBase &Site,
                       llvm::ArrayRef<Value> Arguments);

/// Does what the callee's description says. passes/api defines this.
Outcomes callDescribed(Machine &M, State S, const llvm::Function &Callee,
                       llvm::ArrayRef<Value> Arguments,
                       const llvm::CallBase *Site);

/// A call whose callee has no body and no description. `Callee` is null if it
/// is not even known.
Outcomes callUnknown(Machine &M, State S, const llvm::Function *Callee,
                     llvm::ArrayRef<Value> Arguments,
                     const llvm::CallBase *Site);

/// Makes unknown the numbers in what an argument points to directly.
void scrambleArgument(Machine &M, State &S, const Value &Argument,
                      const llvm::CallBase *Site, unsigned Index);

/// Passes over a call that has proved costly and can change no verdict.
/// Returns false if it must be interpreted.
bool trySkipping(Machine &M, State &S, const llvm::Function &Callee,
                 llvm::ArrayRef<Value> Arguments);

/// Passes over a call that cannot be followed, and reports what that may hide.
void abandonCall(Machine &M, State &S, const llvm::Function &Callee,
                 llvm::ArrayRef<Value> Arguments, const std::string &Why);

} // namespace umguard

#endif
