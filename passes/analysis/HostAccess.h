// The CPU's reads and writes, on their way to the rules.

#ifndef UMGUARD_PASSES_ANALYSIS_HOSTACCESS_H
#define UMGUARD_PASSES_ANALYSIS_HOSTACCESS_H

#include "passes/analysis/Memory.h"

namespace umguard {

struct Machine;

struct HostAccess {
  Value Pointer = {};
  /// Undefined if it is not known.
  Value Size = {};
  bool Reads = true;
  bool Writes = false;
  /// Atomic or volatile.
  bool Atomic = false;
  /// The pointer in the IR, for its name.
  const llvm::Value *Operand = nullptr;
};

/// An access to one object, in a form that can be checked later too.
struct Touch {
  ObjectId Object = 0;
  ContextId At = 0;
  const llvm::Value *Operand = nullptr;
  bool Reads = false;
  bool Writes = false;
  bool Atomic = false;
  /// Where it may begin, and how many bytes it has, if that is known.
  Range Start;
  std::optional<std::int64_t> Size;
  /// No other path has it elsewhere in the object.
  bool OnePlace = true;
  /// The pointer surely leads to this object on some path, or else to one of
  /// several that are alike.
  bool Certain = true;
  /// It is one of several that the analysis cannot tell apart.
  bool Vague = false;
  Attachment Attached;
  LockSet Locks;
  unsigned Phase = 0;
  /// The waits for a signal that its thread had made.
  unsigned Waits = 0;
  std::uint32_t Event = NoEvent;
};

/// Checks an access. It does not change the bytes.
void hostAccess(Machine &M, State &S, const HostAccess &Access);

} // namespace umguard

#endif
