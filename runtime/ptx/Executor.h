// What one instruction does to a thread and to memory.

#ifndef UMGUARD_RUNTIME_PTX_EXECUTOR_H
#define UMGUARD_RUNTIME_PTX_EXECUTOR_H

#include "runtime/ptx/Explorer.h"
#include "runtime/ptx/Thread.h"

namespace umguard::ptx {

// No process can map these addresses.
inline constexpr Address ArgumentsStart = Address(1) << 60,
                         LocalsStart = Address(2) << 60;

/// `Start` is that of the frame of the function which is running.
class Executor {
public:
  Executor(const Launch &Of, const ThreadBox &Threads, Listener &Tell,
           Exploration &Found)
      : Of(Of), Threads(Threads), Tell(Tell), Found(Found) {}

  /// Takes anything but a branch, a return, or a call of a function with a
  /// body. Returns whether the path goes on.
  bool execute(Address Start, const Instruction &I, Thread &T);
  Value read(Address Start, const Operand &O, const Thread &T) const;
  /// Marks the exploration as incomplete, and returns false.
  bool giveUp() { return Found.Complete = false; }

private:
  bool enterExternal(Address Start, const Instruction &I, Thread &T);
  bool transfer(Address Start, const Instruction &I, Thread &T);
  bool update(Address Start, const Instruction &I, Thread &T);
  bool access(Access Use, Thread &T, Value &Loaded);
  Value baseOf(Address Start, const Operand &O, const Thread &T) const;
  Value argument(const Value &At, std::uint64_t Bytes) const;

  const Launch &Of;
  const ThreadBox &Threads;
  Listener &Tell;
  Exploration &Found;
  /// Those of the present instruction.
  std::vector<Value> Sources;
};

} // namespace umguard::ptx

#endif
