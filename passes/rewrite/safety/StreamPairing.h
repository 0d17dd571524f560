// Buffers that each have a stream of their own, as `Frames[I]` has `Streams[I]`
// or `Job->Data` has `Job->Stream`. The analysis cannot pair them when it does
// not know the index or the object, but the text can.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_STREAMPAIRING_H
#define UMGUARD_PASSES_REWRITE_SAFETY_STREAMPAIRING_H

#include "passes/rewrite/placement/Naming.h"

namespace umguard::rewrite {

class StreamPairing {
public:
  /// Absent unless the two share an index or an object.
  static std::optional<StreamPairing> of(Expr Buffer, Expr Stream);

  const Expr &buffer() const { return Buffer; }
  const Expr &stream() const { return Stream; }

  /// The stream that goes with a pointer, if the point can spell both.
  std::optional<Expr> streamFor(const Snapshot &Now,
                                const ExprInContext &Pointer,
                                const InsertionPoint &At) const;

  /// Whether the work names the memory as a pair's buffer, and runs on that
  /// pair's stream.
  bool respectedBy(const Snapshot &Now, const EventGraph &Events,
                   const Event &Work, const Use &U) const;

  /// Whether nothing but the statements in `Creation` assigns a buffer or a
  /// stream, so that no buffer can change its stream.
  bool areFixed(const Snapshot &Now, const Stack &Creation) const;

private:
  StreamPairing(Expr Buffer, Expr Stream)
      : Buffer(std::move(Buffer)), Stream(std::move(Stream)) {}

  bool isSlot(const Expr &E) const;
  bool aliasesSlots(const Expr &Value) const;

  Expr Buffer, Stream;
};

/// Rematerialises `From` at the point and propagates copies, so that `p`
/// becomes `frames[k]` after `float *p = frames[k]`. Opaque if the point cannot
/// spell it.
Expr resolveAt(const Snapshot &Now, const ExprInContext &From,
               const InsertionPoint &At);

} // namespace umguard::rewrite

#endif
