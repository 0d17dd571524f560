#include "runtime/support/Machine.h"

#include "runtime/support/SpinLoop.h"

#include <csignal>
#include <cstring>
#include <string_view>

namespace umguard {

static bool isOneOf(std::uint8_t Byte, std::string_view Set) {
  return Set.find(static_cast<char>(Byte)) != Set.npos;
}

MemoryOperand decodeX86(const std::uint8_t *Code) {
  MemoryOperand Found;
  std::uint8_t Prefix = 0;
  for (; isOneOf(*Code, "\xF0\xF2\xF3\x66\x2E\x3E"); ++Code) {
    Found.Atomic |= *Code == 0xF0;
    Prefix = isOneOf(*Code, "\xF2\xF3\x66") ? *Code : Prefix;
  }
  bool Wide = false;
  if ((*Code & 0xF0) == 0x40)
    Wide = *Code++ & 8;
  const unsigned Integer = Wide ? 8 : Prefix == 0x66 ? 2 : 4;

  if (*Code != 0x0F) {
    // xchg locks without a prefix.
    Found.Atomic |= *Code == 0x86 || *Code == 0x87;
    // Moves, and arithmetic on whole registers.
    if (isOneOf(*Code, "\x01\x03\x09\x0B\x21\x23\x29\x2B\x31\x33\x39\x3B\x69"
                       "\x6B\x81\x83\x85\x87\x89\x8B\xC7\xF7\xFF"))
      Found.Bytes = Integer;
    else if (*Code == 0x63)
      Found.Bytes = 4;
    return Found;
  }
  // Scalar floating point. Vector loads may read more than the program asked.
  if (isOneOf(Code[1], "\x10\x11\x2C\x51\x58\x59\x5A\x5C\x5D\x5E\x5F") &&
      (Prefix == 0xF2 || Prefix == 0xF3))
    Found.Bytes = Prefix == 0xF2 ? 8 : 4;
  // cmpxchg and xadd.
  else if (isOneOf(Code[1], "\xB1\xC1"))
    Found.Bytes = Integer;
  else if (isOneOf(Code[1], "\x2E\x2F"))
    Found.Bytes = Prefix == 0x66 ? 8 : 4;
  else if (isOneOf(Code[1], "\x2A\x6E"))
    Found.Bytes = Wide ? 8 : 4;
  return Found;
}

MemoryOperand decodeAArch64(std::uint32_t Code) {
  const bool Exclusive = (Code & 0x3F000000) == 0x08000000;
  const bool ReadModifyWrite = (Code & 0x3F200C00) == 0x38200000;
  const bool OneRegister = (Code & 0x3A000000) == 0x38000000;
  return {OneRegister ? 1U << (Code >> 30) : 1, Exclusive || ReadModifyWrite};
}

#ifdef __x86_64__

Address programCounter(const ucontext_t &Context) {
  return Context.uc_mcontext.gregs[REG_RIP];
}

MemoryOperand faultingOperand(const ucontext_t &Context) {
  return decodeX86(reinterpret_cast<std::uint8_t *>(programCounter(Context)));
}

bool isSpinning(const ucontext_t &Context) {
  return isSpinLoopAt(
      reinterpret_cast<std::uint8_t *>(programCounter(Context)));
}

bool faultWasWrite(const ucontext_t &Context) {
  return Context.uc_mcontext.gregs[REG_ERR] & 2;
}

void setSingleStep(ucontext_t &Context, bool On) {
  constexpr greg_t TrapFlag = 0x100;
  greg_t &Flags = Context.uc_mcontext.gregs[REG_EFL];
  Flags = On ? Flags | TrapFlag : Flags & ~TrapFlag;
}

#else

Address programCounter(const ucontext_t &Context) {
  return Context.uc_mcontext.pc;
}

MemoryOperand faultingOperand(const ucontext_t &Context) {
  return decodeAArch64(
      *reinterpret_cast<std::uint32_t *>(programCounter(Context)));
}

bool isSpinning(const ucontext_t &) { return false; }

bool faultWasWrite(const ucontext_t &Context) {
  constexpr std::uint64_t WriteNotRead = 1 << 6;
  const auto &Records = Context.uc_mcontext.__reserved;
  esr_context Record;
  for (std::size_t At = 0; At + sizeof Record <= sizeof Records;
       At += Record.head.size) {
    std::memcpy(&Record, Records + At, sizeof Record);
    if (Record.head.magic == ESR_MAGIC)
      return Record.esr & WriteNotRead;
    if (Record.head.size == 0)
      break;
  }
  return false;
}

void setSingleStep(ucontext_t &, bool) {}

#endif

} // namespace umguard
