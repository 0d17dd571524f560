// A parsed PTX module. The stand-in driver runs kernels by interpreting the PTX
// that nvcc embeds, so test programs are ordinary CUDA and move real data.

#ifndef UMGUARD_TEST_STANDIN_PTX_MODULE_H
#define UMGUARD_TEST_STANDIN_PTX_MODULE_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace standin::ptx {

using Word = std::uint64_t;

/// A register holds any value in its low bits, and each reader interprets them
/// through the instruction's type.
struct Type {
  /// The letter of the PTX type: 'b', 'u', 's', 'f', or 'p' for a predicate.
  char Kind = 'b';
  unsigned Bits = 0;

  bool isFloat() const { return Kind == 'f'; }
  bool isSigned() const { return Kind == 's'; }
  /// Extends the low bits by sign or by zeros.
  Word extend(Word Raw) const;
  double toReal(Word Raw) const;
  Word fromReal(double Value) const;
};

/// Parameters live in local memory, and constants in global memory.
enum class Space : std::uint8_t { Generic, Shared, Local };

/// Generic addresses of shared and local memory start here, beyond any address
/// that a process can map.
constexpr Word windowOf(Space S) { return static_cast<Word>(S) << 60; }

/// The registers that every function starts with.
enum FixedRegister : std::uint8_t {
  Zero,
  Sink,
  /// The local address of the function's frame.
  FrameBase,
  DynamicShared,
  LaneId,
  WarpId,
  /// Each of these is followed by its y and z.
  ThreadId,
  BlockSize = ThreadId + 3,
  BlockId = BlockSize + 3,
  GridSize = BlockId + 3,
  FixedRegisters = GridSize + 3,
};

/// Stands for a register plus a constant.
struct Operand {
  unsigned Register = Zero;
  Word Offset = 0;
};

enum class Opcode : std::uint8_t {
  Unsupported,
  Compute,
  Move,
  Load,
  Store,
  Atomic,
  Branch,
  Call,
  Return,
  Exit,
  Trap,
  Ignore,
  BlockBarrier,
  WarpCollective,
};

struct Instruction;
using Inputs = std::array<Word, 4>;
using Semantics = Word (*)(const Instruction &, const Inputs &);

struct Instruction {
  /// With its modifiers, as in "ld.global.u32".
  std::string Name;
  Opcode Op = Opcode::Unsupported;
  /// Of a `Compute`, or the update of an `Atomic`.
  Semantics Apply = nullptr;
  /// The first and the last type in `Name`.
  Type Ty, SourceTy;
  Space In = Space::Generic;
  unsigned Guard = Zero;
  bool GuardValue = false;
  std::vector<Operand> Results;
  /// A `Call` has the callee first, and a `Store` or `Atomic` the address.
  std::vector<Operand> Sources;

  bool has(std::string_view Modifier) const;
};

struct Slot {
  std::size_t Offset = 0;
  std::size_t Size = 0;
};

struct Function {
  std::string Name;
  bool IsKernel = false;
  /// A kernel's parameters start its frame, laid out as for `cuLaunchKernel`.
  std::vector<Slot> Parameters;
  Slot Result;
  std::size_t FrameSize = 0;
  unsigned Registers = FixedRegisters;
  std::vector<Instruction> Body;
};

struct Module {
  /// A function's address is that of its element.
  std::deque<Function> Functions;
  std::size_t SharedSize = 0;
};

struct Variable {
  std::string Name;
  std::vector<std::byte> Contents;
  bool Managed = false;
};

/// Gives a global or constant variable its storage, and returns the address.
using Placer = std::function<Word(const Variable &)>;

/// Throws `std::runtime_error` on malformed text. An instruction that is merely
/// unknown fails only when it runs.
void parse(std::string_view Text, const Placer &Place, Module &Into);

/// Sets `Op` and `Apply` from the name and the types.
void decode(Instruction &I);

struct Launch {
  const Module *Code = nullptr;
  const Function *Kernel = nullptr;
  std::array<unsigned, 3> Grid{}, Block{};
  std::size_t DynamicSharedSize = 0;
  std::vector<std::byte> Arguments;
};

/// The host bytes behind a range of global addresses; null if the device cannot
/// reach it.
using Translator = std::function<std::byte *(Word Address, std::size_t Size)>;

enum class Outcome : std::uint8_t { Finished, IllegalAddress, Trapped };

/// Runs the blocks in order, and each thread from one barrier to the next.
/// Throws `std::runtime_error` at an unsupported instruction.
Outcome run(const Launch &L, const Translator &Translate);

} // namespace standin::ptx

#endif
