// Whether a kernel uses some bytes to talk to the CPU while it runs.
//
// A *signal* is a write that is meant for that: one that is volatile or of
// system scope, an exchange, or one that goes with `__threadfence_system()`.

#ifndef UMGUARD_RUNTIME_PTX_SIGNALS_H
#define UMGUARD_RUNTIME_PTX_SIGNALS_H

#include "runtime/ptx/Explorer.h"

namespace umguard::ptx {

struct Signals {
  // What the launch may do with the bytes.
  bool Signalled = false, Written = false;
  /// One instruction reads them again and again, as a signal from the CPU.
  bool Awaited = false;
  /// An ordinary instruction reads them.
  bool Read = false;

  /// The roots through which it may signal anything. All, if those are unknown.
  Roots Through = 0;
  /// It has a fence or a release, so a signal may stand for earlier writes.
  bool Publishes = false;
};

/// `Root` is that of the pointers to the allocation which holds the bytes.
/// Nothing if the kernel cannot be followed.
std::optional<Signals> signalsOf(const Launch &Of, Range Bytes, Roots Root);

} // namespace umguard::ptx

#endif
