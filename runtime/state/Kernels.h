// Kernels' names and parameters, and the pointers among a launch's arguments.

#ifndef UMGUARD_RUNTIME_STATE_KERNELS_H
#define UMGUARD_RUNTIME_STATE_KERNELS_H

#include "runtime/driver/Abi.h"
#include "runtime/support/Range.h"

#include <deque>
#include <map>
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
/// Whether the type is a pointer to numbers of a kind that cannot hold an
/// address, as `float *` is. Bytes and 64-bit integers can.
bool pointsToPlainData(std::string_view Type);

struct Kernel {
  struct Parameter {
    std::size_t Offset = 0;
    std::size_t Size = 0;
    ParameterKind Kind = ParameterKind::Opaque;
    bool Plain = false;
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
  /// No pointers are read or written through it.
  bool Plain = false;

  /// Such as "argument 2 of kernel 'scale'".
  std::string describe() const;
};

/// Whether `Word` lies where a user-space address can.
constexpr bool looksLikePointer(Address Word) {
  return Word >= 64 * KiB && Word >> 48 == 0;
}

/// A launch's arguments, read before the launch closes managed memory: they may
/// themselves lie in it.
class LaunchArguments {
public:
  /// As `cuLaunchKernel` takes them.
  LaunchArguments(const Kernel &Code, void **Values, void **Extra);

  /// What to hand to the driver instead.
  void **values() { return Moved.empty() ? Given : Moved.data(); }

  std::vector<PointerArgument> Words;

private:
  void scan(const Kernel &Code, unsigned Index, const char *Value);

  void **Given;
  std::vector<void *> Moved;
  std::vector<char> Storage;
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
