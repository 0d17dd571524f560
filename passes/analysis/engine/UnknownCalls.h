// What is assumed of a call that has neither a body nor a description.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_UNKNOWNCALLS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_UNKNOWNCALLS_H

#include "passes/analysis/domain/Memory.h"
#include "passes/analysis/engine/Calls.h"
#include "passes/analysis/events/CallStack.h"

namespace umguard {

Outcomes callUnknown(Engine &E, State S, const Invocation &Call);

/// Gives arbitrary values to the numbers that argument `Index` points to,
/// unless the IR says that the call only reads them.
void havocArgument(Memory &Mem, State &S, const Invocation &Call,
                   unsigned Index);

/// Throws an exception of the standard library. `Type` names its type
/// information.
Outcomes throwStandard(Engine &E, State S, llvm::StringRef Type);

/// The variables with a known number that `Table` points to, as a table of
/// options points to the flags that its parser sets. Each is taken for an
/// `int`.
llvm::SmallVector<Value> settingsNamedBy(const Memory &Mem, const State &S,
                                         const Value &Table);
inline constexpr std::int64_t SettingSize = 4;

/// Whether one of `Values` is the address of an object of that kind.
bool includesKind(const Memory &Mem, llvm::ArrayRef<Value> Values,
                  ObjectKind Kind);
/// Whether an access by the CPU now may meet GPU work, of any thread.
bool gpuMayBeBusy(const CallStack &Stack, const State &S);
/// Doubts the work that is pending now, until the caller restores
/// `Around.DoubtedWork`.
void doubtPendingWork(Enclosing &Around, const State &S);
/// Whether another thread may queue work at any time. One that only logs or
/// reads files does not.
bool othersMayLaunch(Engine &E, const State &S);

} // namespace umguard

#endif
