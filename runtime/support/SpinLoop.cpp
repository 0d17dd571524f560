#include "runtime/support/SpinLoop.h"

#include <cstring>
#include <optional>

namespace umguard {
namespace {

using Code = const std::uint8_t *;
/// A bit for each general register.
using Registers = unsigned;

/// An instruction that writes no memory.
struct Step {
  Code Next = nullptr;
  Registers Reads = 0, Writes = 0;
  /// Those of `Reads` that form an address.
  Registers Address = 0;
  /// Where it may jump.
  Code Target = nullptr;
};

template <typename Offset> Step jumpWithOffsetAt(Code At) {
  Offset Distance;
  std::memcpy(&Distance, At, sizeof Distance);
  return {.Next = At + sizeof Distance,
          .Target = At + sizeof Distance + Distance};
}

/// Reads a ModRM byte and what belongs to it.
Step operandAt(Code At, unsigned Rex) {
  const unsigned Mode = *At >> 6;
  unsigned Base = *At++ & 7;
  Step Found;
  if (Mode != 3 && Base == 4) {
    const unsigned Index = (*At >> 3 & 7) | (Rex & 2) << 2;
    Found.Reads = Index == 4 ? 0 : 1U << Index;
    Base = *At++ & 7;
  }
  const bool HasNoBase = Mode == 0 && Base == 5;
  Found.Reads |= HasNoBase ? 0 : 1U << (Base | (Rex & 1) << 3);
  Found.Address = Mode == 3 ? 0 : Found.Reads;
  Found.Next = At + (Mode == 1 ? 1 : Mode == 2 || HasNoBase ? 4 : 0);
  return Found;
}

/// Knows loads, comparisons, conditional jumps and a little arithmetic.
std::optional<Step> stepAt(Code At) {
  if (At[0] == 0x90 || (At[0] == 0xF3 && At[1] == 0x90))
    return Step{At + (At[0] == 0x90 ? 1 : 2)};
  const unsigned WordBytes = *At == 0x66 ? 2 : 4;
  At += *At == 0x66;
  const unsigned Rex = (*At & 0xF0) == 0x40 ? *At++ : 0;
  const unsigned Op = *At == 0x0F ? 0x0F00 | *++At : *At;
  ++At;
  if ((Op & ~0xFU) == 0x70)
    return jumpWithOffsetAt<std::int8_t>(At);
  if ((Op & ~0xFU) == 0x0F80)
    return jumpWithOffsetAt<std::int32_t>(At);
  // cmp and test, of the accumulator.
  if (Op == 0x3C || Op == 0xA8 || Op == 0x3D || Op == 0xA9)
    return Step{At + (Op % 2 ? WordBytes : 1)};

  const unsigned Field = *At >> 3 & 7;
  const bool InRegister = *At >> 6 == 3;
  Step Found = operandAt(At, Rex);
  switch (Op) {
  case 0x63:
  case 0x8A:
  case 0x8B: // mov, and its extending forms
  case 0x0FB6:
  case 0x0FB7:
  case 0x0FBE:
  case 0x0FBF:
    Found.Writes = 1U << (Field | (Rex & 4) << 1);
    return Found;
  case 0x38:
  case 0x39:
  case 0x3A:
  case 0x3B:
  case 0x84:
  case 0x85: // cmp, test
    return Found;
  case 0x80:
  case 0x81:
  case 0x83: // cmp, or arithmetic, with a constant
    Found.Next += Op == 0x81 ? WordBytes : 1;
    Found.Writes = Field == 7 ? 0 : Found.Reads;
    return Field == 7 || InRegister ? std::optional(Found) : std::nullopt;
  default: // setcc
    return (Op & ~0xFU) == 0x0F90 && InRegister
               ? std::optional(Step{.Next = Found.Next, .Writes = Found.Reads})
               : std::nullopt;
  }
}

constexpr int LongestLoop = 48;

/// The jump that closes a loop around `Load`.
std::optional<Step> jumpBackTo(Code Load) {
  std::optional<Step> Each = stepAt(Load);
  while (Each && !Each->Target && Each->Next < Load + LongestLoop)
    Each = stepAt(Each->Next);
  return Each && Each->Target && Each->Target <= Load &&
                 Load - Each->Target < LongestLoop
             ? Each
             : std::nullopt;
}

} // namespace

bool isSpinLoopAt(const std::uint8_t *Load) {
  const std::optional<Step> Jump = jumpBackTo(Load);
  if (!Jump)
    return false;
  // The address is the same in each round if no register passes it on.
  Registers Written = 0, Inherited = 0;
  bool Met = false;
  for (Code At = Jump->Target; At < Jump->Next;) {
    const std::optional<Step> Each = stepAt(At);
    if (!Each || (Each->Target && Each->Next != Jump->Next))
      return false;
    Met |= At == Load;
    Inherited |= (Each->Writes ? Each->Reads : Each->Address) & ~Written;
    Written |= Each->Writes;
    At = Each->Next;
  }
  return Met && !(Inherited & Written);
}

} // namespace umguard
