// The program's MPI library, whichever it is. A handle is a pointer in Open MPI
// and an int in MPICH and its kin, and no MPI header is at hand. So every
// argument travels as a machine word.

#ifndef UMGUARD_RUNTIME_INTERPOSE_MPILIBRARY_H
#define UMGUARD_RUNTIME_INTERPOSE_MPILIBRARY_H

#include "runtime/support/Range.h"

#include <array>
#include <optional>

namespace umguard {

class MpiLibrary {
public:
  using Word = std::uint64_t;
  /// More than any of the hooked functions has.
  using Arguments = std::array<Word, 12>;

  /// The library that the code at `Caller` links. The first call decides.
  static const MpiLibrary &of(const void *Caller);

  /// The function that the program would have called without the runtime.
  void *next(const char *Name) const;
  static int call(void *Function, const Arguments &Given);

  /// Element `Index` of an array of `MPI_Request`.
  Word request(Word Array, int Index = 0) const;
  bool isActive(Word Request) const;
  bool isRoot(Word Root, Word Communicator) const;

  struct Span {
    Range Bytes;
    /// The data has no holes.
    bool Dense;
  };
  /// What `Count` elements of `Type` at `Buffer` cover. Nothing if that is not
  /// known.
  std::optional<Span> span(Address Buffer, int Count, Word Type) const;

private:
  explicit MpiLibrary(const void *Caller);

  void *Handle;
  std::size_t HandleBytes;
};

} // namespace umguard

#endif
