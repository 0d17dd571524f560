// Call stacks, cheap enough to take at every launch.

#ifndef UMGUARD_RUNTIME_STACKS_STACK_H
#define UMGUARD_RUNTIME_STACKS_STACK_H

#include "runtime/stacks/Python.h"
#include "runtime/support/Range.h"

#include <vector>

namespace umguard {

struct Stack {
  /// An address inside the current instruction of each frame, innermost first.
  std::vector<Address> Native;
  /// Likewise innermost first, if the thread was running Python.
  std::vector<PythonFrame> Python = {};

  auto operator<=>(const Stack &) const = default;
};

/// Equal stacks share one object, which lives as long as the process.
using StackRef = const Stack *;

/// The caller's stack. One that this thread has had before costs a load for
/// each frame; only a new one is unwound.
StackRef captureStack();

/// In a signal handler, the stack of the instruction that was interrupted.
StackRef captureInterruptedStack();

/// The kernel's id of the calling thread.
int threadId();

/// A call that the program made, or none.
struct CallSite {
  StackRef Calls = nullptr;
  int Thread = 0;

  static CallSite here() { return {captureStack(), threadId()}; }
  explicit operator bool() const { return Calls; }
};

} // namespace umguard

#endif
