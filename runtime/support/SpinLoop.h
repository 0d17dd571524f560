// Recognises the x86-64 code of `while (*Flag != Wanted) {}`.

#ifndef UMGUARD_RUNTIME_SUPPORT_SPINLOOP_H
#define UMGUARD_RUNTIME_SUPPORT_SPINLOOP_H

#include <cstdint>

namespace umguard {

/// Whether this instruction reads one address again and again, in a loop that
/// does nothing but test the value. A compiler makes that only of an atomic or
/// volatile read, or when it does not optimise.
bool isSpinLoopAt(const std::uint8_t *Load);

} // namespace umguard

#endif
