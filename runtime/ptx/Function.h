// A kernel or a device function, parsed from PTX.

#ifndef UMGUARD_RUNTIME_PTX_FUNCTION_H
#define UMGUARD_RUNTIME_PTX_FUNCTION_H

#include "runtime/support/Range.h"

#include <optional>
#include <string_view>
#include <vector>

namespace umguard::ptx {

struct Type {
  /// The letter of the PTX type, 'p' for a predicate, or 0 for any other, such
  /// as a pair of halves.
  char Kind = 0;
  unsigned Bits = 64;

  bool isInteger() const { return Kind && Kind != 'f' && Bits <= 64; }
  bool isSigned() const { return Kind == 's'; }
  unsigned bytes() const { return (Bits + 7) / 8; }
};

/// From a name such as "u32".
std::optional<Type> typeNamed(std::string_view Name);

/// Stands for its base plus `Offset`.
struct Operand {
  enum class Base : std::uint8_t {
    Zero,
    Register,
    /// `Index` counts x, y and z.
    ThreadId,
    BlockId,
    BlockSize,
    GridSize,
    Lane,
    /// The start of the function's local variables and parameters.
    Frame,
    KernelParameters,
    SharedVariable,
    /// A variable of the module, or a function.
    Symbol,
    Unknown,
  };

  Base On = Base::Zero;
  bool Negated = false;
  std::uint32_t Index = 0;
  std::uint64_t Offset = 0;
};

enum class Opcode : std::uint8_t {
  /// Computes something, and uses no memory.
  Other,
  Move,
  Add,
  Subtract,
  /// With a third source, it adds that.
  Multiply,
  Divide,
  Remainder,
  Minimum,
  Maximum,
  Negate,
  And,
  Or,
  Xor,
  Not,
  ShiftLeft,
  ShiftRight,
  ExtractBits,
  InsertBits,
  PermuteBytes,
  Convert,
  ConvertAddress,
  Compare,
  Select,
  Load,
  Store,
  Atomic,
  /// May read and write an unknown number of bytes at each of its addresses.
  OtherAccess,
  /// Changes nothing that is followed here.
  Nothing,
  SystemFence,
  Branch,
  Call,
  Return,
  Exit,
  Trap,
  /// May use memory at addresses that it does not name.
  Opaque,
};

enum class Space : std::uint8_t { Generic, Global, Shared, Private };

/// The outcomes of a comparison, as bits.
enum Outcome : std::uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

struct Instruction {
  /// With its modifiers, as in "ld.global.u32".
  std::string_view Name;
  Opcode Op = Opcode::Other;
  /// The first and the last type in the name.
  Type Ty, SourceTy;
  Space In = Space::Generic;
  /// A product has twice the bits of its factors, or is the upper half of that.
  bool Wide = false, High = false;
  /// The outcomes for which a comparison holds.
  std::uint8_t HoldsIf = 0;
  /// An access that is volatile or of system scope, or an exchange.
  bool Synchronises = false;
  /// These describe an `OtherAccess`.
  bool OnlyReads = false, CopiesToShared = false;
  /// More than 1 if it accesses a vector.
  unsigned Elements = 1;

  std::optional<Operand> Guard;
  std::vector<Operand> Results, Sources, Addresses;
  /// The indices of the instructions to which a branch may lead.
  std::vector<std::size_t> Targets;
  std::string_view Callee;

  bool has(std::string_view Modifier) const;
};

/// Sets the members of `I` that its name tells, given its addresses.
void decode(Instruction &I);

struct Function {
  /// Offsets within the frame, or for a kernel within its arguments.
  std::vector<Range> Parameters, Results;
  std::uint64_t FrameBytes = 0;
  std::uint32_t Registers = 0;
  std::vector<Instruction> Body;
};

/// `Text` starts at `.entry` or `.func`, and must outlive the result.
std::optional<Function> parseFunction(std::string_view Text);

} // namespace umguard::ptx

#endif
