// The Python frames of the calling thread, for CPython 3.8 to 3.14.
//
// The runtime does not link to Python, and cannot take the interpreter's lock:
// CUDA is called with it released, and a fault can come at any time. But a
// thread's own frames stand still while it runs native code, so they are read
// straight from the interpreter's structures.

#ifndef UMGUARD_RUNTIME_STACKS_PYTHON_H
#define UMGUARD_RUNTIME_STACKS_PYTHON_H

#include <compare>
#include <cstdint>
#include <span>
#include <string>

namespace umguard {

struct PythonFrame {
  std::string File;
  unsigned Line = 0;
  std::string Function;

  auto operator<=>(const PythonFrame &) const = default;
};

/// Where a frame is, in a form that is cheap to take and to compare. It holds
/// the names too, since the address of a code object is reused once that is
/// freed.
struct PythonPosition {
  const char *Code, *File, *Function;
  /// In bytes, within the bytecode.
  std::int64_t Offset;
};

/// Fills the start of `Room`, innermost frame first, and returns that part. It
/// is empty in a process without a known Python, and on its other threads.
std::span<PythonPosition> pythonPositions(std::span<PythonPosition> Room);

/// The frame must still be running.
PythonFrame resolve(const PythonPosition &At);

} // namespace umguard

#endif
