// The operands of the driver's 2D and 3D copy descriptors.

#ifndef UMGUARD_RUNTIME_INTERPOSE_DESCRIPTORS_H
#define UMGUARD_RUNTIME_INTERPOSE_DESCRIPTORS_H

#include "runtime/core/Transfers.h"

#include <array>

namespace umguard {

/// `Rows` rows of `Width` bytes, `Pitch` apart.
inline Operand pitchedOperand(Address At, std::uint64_t Width,
                              std::uint64_t Rows, std::uint64_t Pitch,
                              Operand::Side Declared, bool Write) {
  const std::uint64_t Bytes = Rows && Width ? (Rows - 1) * Pitch + Width : 0;
  return {At, Bytes, Declared, Write, Rows <= 1 || Pitch == Width};
}

/// A copy of a descriptor, in which managed operands can be put right.
template <typename Descriptor> class CopyDescriptor {
public:
  explicit CopyDescriptor(const Descriptor &Given)
      : Operands{read(Given, Given.To, true), read(Given, Given.From, false)},
        Copy(Given) {}

  /// With the addresses that `Operands` have now.
  const Descriptor *updated() {
    write(Copy.To, Operands[0]);
    write(Copy.From, Operands[1]);
    return &Copy;
  }

  std::array<Operand, 2> Operands;

private:
  using Side = decltype(Descriptor::To);
  static constexpr bool Is3D = std::is_same_v<Descriptor, cu::Copy3D>;

  static std::uint64_t offsetOf(const Side &S) {
    if constexpr (Is3D)
      return (S.Z * S.Height + S.Y) * S.Pitch + S.X;
    else
      return S.Y * S.Pitch + S.X;
  }

  static Operand read(const Descriptor &D, const Side &S, bool Write) {
    if (S.Type == cu::MemoryType::Opaque)
      return {0, 0, Operand::Side::Device, Write};
    const bool OnHost = S.Type == cu::MemoryType::Host;
    const Operand::Side Declared = OnHost ? Operand::Side::Host
                                   : S.Type == cu::MemoryType::Device
                                       ? Operand::Side::Device
                                       : Operand::Side::Either;
    std::uint64_t Rows = D.Height;
    if constexpr (Is3D)
      Rows = D.Depth && Rows ? (D.Depth - 1) * S.Height + Rows : 0;
    Operand O = pitchedOperand((OnHost ? S.Host : S.Device) + offsetOf(S),
                               D.Width, Rows, S.Pitch, Declared, Write);
    if constexpr (Is3D)
      O.Dense &= D.Depth <= 1 || S.Height == D.Height;
    return O;
  }

  static void write(Side &S, const Operand &O) {
    if (!O.Managed)
      return;
    S.Type = cu::MemoryType::Unified;
    S.Host = 0;
    S.Device = O.At - offsetOf(S);
  }

  Descriptor Copy;
};

} // namespace umguard

#endif
