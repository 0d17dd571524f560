// Kernels' names and parameters, and the pointers among a launch's arguments.

#ifndef UMGUARD_RUNTIME_STATE_KERNELS_H
#define UMGUARD_RUNTIME_STATE_KERNELS_H

#include "runtime/driver/Abi.h"
#include "runtime/support/Range.h"

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace umguard {

enum class ParameterKind : std::uint8_t {
  Number,
  Pointer,
  PointerToConst,
  /// A struct, a lambda or an unknown type: any word of it may be a pointer.
  Opaque,
};

/// From a demangled type.
ParameterKind parameterKind(std::string_view Type);

struct Kernel {
  struct Parameter {
    std::size_t Offset = 0;
    std::size_t Size = 0;
    ParameterKind Kind = ParameterKind::Opaque;
  };

  cu::KernelHandle Handle = nullptr;
  std::string Symbol;
  /// Demangled, without the parameter list.
  std::string Name;
  std::vector<Parameter> Parameters;
  /// What the driver said instead of giving the name and the parameters.
  cu::Result Refusal = cu::Success;

  bool described() const { return Refusal == cu::Success; }
  /// Why it is not, as the text of a gap.
  std::string describeRefusal() const;
};

/// What a kernel may do with the memory behind a pointer, as far as that
/// concerns further pointers.
struct Handling {
  enum class Depth : std::uint8_t { None, One, Any };

  /// Otherwise it may do anything that the pointer's type allows.
  bool FromPtx = false;
  /// How far it goes along pointers that it loads from there.
  Depth Follows = Depth::Any;
  /// It writes there, and behind the pointers that it loads from there.
  bool Writes = true, WritesBeyond = true;
  /// It stores this pointer somewhere, or copies bytes from there, or from
  /// behind the pointers that it loads from there.
  bool Stored = false, Copied = false, CopiedBeyond = false;
  /// Those may go there.
  bool StoredIn = false, CopiedTo = false;

  /// That of a pointer which it loads from there.
  Handling beyond() const;

  auto operator<=>(const Handling &) const = default;
};

/// A word of a launch's arguments that may be a pointer.
struct PointerArgument {
  Address Value = 0;
  /// Null for the operand of a copy or a memset.
  const Kernel *To = nullptr;
  /// Counted from 1, or 0 for a variable of the kernel's module or a texture.
  unsigned Parameter = 0;
  /// The parameter is declared as a pointer, so the word certainly is one.
  bool Declared = false;
  /// It is declared as a pointer to const.
  bool ReadOnly = false;
  /// It was stored in memory that the argument leads to.
  bool Indirect = false;
  /// What it points to is only numbers to the work: a copy, a texture's reader
  /// or such a routine of a library.
  bool Plain = false;
  /// Set only while stored pointers are followed.
  Handling How = {};

  /// Whether the kernel may load pointers through it.
  bool isSearched() const {
    return !Plain && How.Follows != Handling::Depth::None;
  }
  bool mayWrite() const { return How.FromPtx ? How.Writes : !ReadOnly; }
  /// It neither stores nor replaces a pointer there.
  bool writesOnlyNumbers() const { return !How.FromPtx && !How.Stored; }

  /// Such as "argument 2 of kernel 'scale'".
  std::string describe() const;

  bool operator==(const PointerArgument &) const = default;
};

/// Whether `Word` lies where a user-space address can.
constexpr bool looksLikePointer(Address Word) {
  return Word >= 64 * KiB && Word >> 48 == 0;
}

/// The size of a block along x, y and z, and then that of the grid.
using LaunchSizes = std::array<unsigned, 6>;

inline LaunchSizes sizesOf(const auto &Launch) {
  return {Launch.Block[0], Launch.Block[1], Launch.Block[2],
          Launch.Grid[0],  Launch.Grid[1],  Launch.Grid[2]};
}

/// All that one launch gives a kernel.
struct KernelLaunch {
  const Kernel *Code = nullptr;
  LaunchSizes Sizes = {};
  /// As the kernel's parameters lay them out.
  std::vector<char> Arguments;

  bool operator==(const KernelLaunch &) const = default;
};
using KernelLaunchRef = std::shared_ptr<const KernelLaunch>;

/// A launch's arguments, read before the launch closes managed memory: they may
/// themselves lie in it.
class LaunchArguments {
public:
  /// As `cuLaunchKernel` takes them.
  LaunchArguments(const Kernel &Code, const LaunchSizes &Sizes, void **Values,
                  void **Extra);

  /// What to hand to the driver instead.
  void **values() { return Moved.empty() ? Given : Moved.data(); }

  std::vector<PointerArgument> Words;
  /// It lacks the arguments if they could not be read.
  std::shared_ptr<KernelLaunch> Launch;

private:
  void scan(const Kernel &Code, unsigned Index, const char *Value);

  void **Given;
  std::vector<void *> Moved;
};

/// Safe to use from any thread.
class KernelTable {
public:
  /// The result lives as long as the table.
  const Kernel &find(cu::KernelHandle Handle);

  /// After an unload, when the driver may give a handle to another kernel.
  void forgetHandles();

private:
  std::mutex Lock;
  std::unordered_map<cu::KernelHandle, const Kernel *> ByHandle;
  std::deque<Kernel> Known;
  /// One stands for all kernels that the driver refuses in one way.
  std::map<cu::Result, Kernel> Refused;
};

} // namespace umguard

#endif
