// The user's functions that code out of view may call.

#ifndef UMGUARD_PASSES_ANALYSIS_CALLBACKS_H
#define UMGUARD_PASSES_ANALYSIS_CALLBACKS_H

#include "passes/analysis/Memory.h"

#include "llvm/ADT/SetVector.h"

namespace umguard {

struct Machine;

/// A test that GoogleTest has been told of.
struct UnitTest {
  /// Null if the suite has no such function.
  Value SetUpSuite = {};
  /// The function that makes its fixture.
  Value Create = {};
};

class CallbackTable {
public:
  /// Notes a call into code out of view, and the functions that it is given:
  /// directly, in a struct, or as the virtual functions of an object.
  void noteCall(Machine &M, const State &S, llvm::ArrayRef<Value> Arguments);
  /// All that was handed over, and all that this names in turn.
  llvm::SetVector<const llvm::Value *> handedOver() const;

  /// A call had an unknown target, which may be any callback.
  bool Lost = false;
  /// The program is setting up, and has not begun to free what it made.
  bool Building = true;
  /// The latest call out of view during set-up. That is where an event loop
  /// starts, so callbacks run from here.
  std::optional<State> Ready;
  std::vector<UnitTest> Tests;

private:
  llvm::SetVector<const llvm::Value *> Given;
};

} // namespace umguard

#endif
