// What the processor says about the instruction that a signal interrupted.

#ifndef UMGUARD_RUNTIME_SUPPORT_MACHINE_H
#define UMGUARD_RUNTIME_SUPPORT_MACHINE_H

#include "runtime/support/Range.h"

#include <ucontext.h>

namespace umguard {

struct MemoryOperand {
  /// A lower bound: 1 for an instruction that is not recognised.
  unsigned Bytes = 1;
  bool Atomic = false;

  bool operator==(const MemoryOperand &) const = default;
};

/// Reads no further than the instruction's opcode.
MemoryOperand decodeX86(const std::uint8_t *Code);
MemoryOperand decodeAArch64(std::uint32_t Code);

Address programCounter(const ucontext_t &Context);
MemoryOperand faultingOperand(const ucontext_t &Context);
/// Whether the instruction reads in a loop that only waits for a value. False
/// also if that is not known.
bool isSpinning(const ucontext_t &Context);
/// False also if the kernel does not say.
bool faultWasWrite(const ucontext_t &Context);

/// Whether a process can step itself.
#ifdef __x86_64__
inline constexpr bool CanSingleStep = true;
#else
inline constexpr bool CanSingleStep = false;
#endif
/// Where it can, asks for SIGTRAP after one instruction, or withdraws that.
void setSingleStep(ucontext_t &Context, bool On);

} // namespace umguard

#endif
