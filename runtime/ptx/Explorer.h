// Runs a kernel's PTX on intervals, for a whole box of threads at once, and
// tells a listener of each access to memory that it may make. Given 0 for `N`,
//
//   if (threadIdx.x < N) Data[threadIdx.x] = 0;
//
// makes none. A branch that the values leave open is taken both ways, and the
// paths are joined where they meet. A loop is unrolled for a while, and then
// widened. So all that any thread of the box can do is covered.

#ifndef UMGUARD_RUNTIME_PTX_EXPLORER_H
#define UMGUARD_RUNTIME_PTX_EXPLORER_H

#include "runtime/ptx/Module.h"
#include "runtime/ptx/Value.h"
#include "runtime/support/FunctionRef.h"

#include <array>

namespace umguard::ptx {

struct Launch {
  Module &Code;
  const Function &Kernel;
  /// One for each 8 bytes of the arguments.
  std::vector<Value> Arguments = {};
  /// The size of a block along x, y and z, and then that of the grid.
  std::array<Value, 6> Sizes = {};
};

/// A launch whose arguments and sizes are all known.
struct KnownLaunch {
  Module &Code;
  const Function &Kernel;
  std::span<const char> Arguments;
  std::array<unsigned, 6> Sizes;

  /// `RootOf` gives no root for a word that is no pointer.
  Launch withRoots(FunctionRef<Roots(Address)> RootOf) const;
};

/// The values of `threadIdx`, and then those of `blockIdx`.
using ThreadBox = std::array<Value, 6>;
ThreadBox allThreads(const Launch &Of);

/// A use of global or of shared memory.
struct Access {
  const Instruction &By;
  Value At;
  /// `Value::Any` if unknown, and then it may not happen at all.
  std::uint64_t Bytes;
  bool Reads, Writes;
  Value Stored = {};
  bool Shared = false;
  /// A fence of system scope may precede it.
  bool Fenced = false;
};

class Listener {
public:
  virtual ~Listener() = default;

  /// Returns whether the path has told all that was wanted, and may be dropped.
  virtual bool accessed(const Access &Use) = 0;
  /// What global memory holds at `At`, if that is known.
  virtual std::optional<Value> contents(Address /*At*/, unsigned /*Bytes*/) {
    return std::nullopt;
  }
};

struct Exploration {
  /// False if a path led where it could not be followed, as through a function
  /// pointer, or if the steps ran out. Then anything may happen.
  bool Complete = true;
  /// Some path that was not dropped gets to the end of the kernel.
  bool Ends = false;
  /// Some branch was taken both ways.
  bool Forked = false;
  /// Some path has a fence of system scope.
  bool Fences = false;
};

/// Unrolls each loop up to `Rounds` times, and counts `Steps` down.
Exploration explore(const Launch &Of, const ThreadBox &Threads, Listener &Tell,
                    unsigned Rounds, std::int64_t &Steps);

} // namespace umguard::ptx

#endif
