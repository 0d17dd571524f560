// Finds the functions that values hand over, each with the object that it is to
// be called on: its *context*.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_CLOSURES_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_CLOSURES_H

#include "passes/analysis/domain/Memory.h"

#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

/// A function, and what one of its parameters will be when unseen code calls
/// it.
struct Closure {
  const llvm::Function *Function = nullptr;
  unsigned Parameter = 0;
  /// Undefined if nothing is known.
  Value Context = {};
  /// It is what the library was given. Otherwise it only lies in an object that
  /// was, and may be there for the program's own use.
  bool IsMeant = true;

  bool operator==(const Closure &) const = default;
};

/// Those among the arguments of a call, as in `onEvent(handler, &state)`, and
/// in the objects that the arguments point to.
std::vector<Closure> closuresInArguments(const Memory &Mem, const State &S,
                                         llvm::ArrayRef<Value> Arguments);

/// Those in the object at `Address`: a `std::function`, an object with virtual
/// functions, or a pointer to a function or a member with its context beside
/// it.
std::vector<Closure> closuresInObject(const Memory &Mem, const State &S,
                                      const Value &Address);

} // namespace umguard

#endif
