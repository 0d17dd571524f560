// Which module each kernel comes from, and where the variables of that module
// lie. A kernel can use those without being given them.

#ifndef UMGUARD_RUNTIME_STATE_MODULES_H
#define UMGUARD_RUNTIME_STATE_MODULES_H

#include "runtime/driver/Abi.h"
#include "runtime/ptx/Module.h"
#include "runtime/support/DeviceCode.h"
#include "runtime/support/Range.h"

#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace umguard {

struct PlacedVariable {
  Range Bytes;
  bool Constant = false;
};

/// The variables of a module that can hold a pointer.
struct PlacedVariables {
  std::vector<PlacedVariable> Found;
  /// It has no others.
  bool Complete = false;
  /// Its kernels call `malloc` or `new`.
  bool UsesHeap = false;
};

/// Safe to use from any thread.
class ModuleTable {
public:
  /// `Handle` is a `CUmodule`, or with `IsLibrary` a `CUlibrary`.
  void loaded(void *Handle, bool IsLibrary, const char *Image,
              std::size_t Bytes = UINT32_MAX);
  /// The driver has given a kernel, or a library's module, for `From`.
  void derived(void *Handle, void *From);
  bool knows(void *Handle);
  void unloaded(void *Handle);
  /// Precedes the end of a context, whose handle may be given out again.
  void forgetPlaces();

  /// Those that the kernel has in the current context. It asks the driver, so
  /// call it without the runtime's lock.
  PlacedVariables variablesOf(cu::KernelHandle Handle);

  /// The PTX of the kernel's module for an architecture such as 86, or null.
  std::shared_ptr<ptx::Module> ptxOf(cu::KernelHandle Handle,
                                     unsigned Architecture);

private:
  struct Module {
    void *Handle = nullptr;
    bool IsLibrary = false;
    /// An image that is part of a binary is read when it is first needed.
    const char *InBinary = nullptr;
    std::optional<DeviceStorage> Storage;
    std::map<cu::Context, PlacedVariables> ByContext;
    /// Of any other image, since the program may free it.
    std::shared_ptr<const std::string> Copy;
    std::map<unsigned, std::shared_ptr<ptx::Module>> PtxByArchitecture;
  };

  static PlacedVariables place(Module &Of);

  std::mutex Lock;
  /// By its own handle, and by those derived from that.
  std::unordered_map<void *, std::shared_ptr<Module>> ByHandle;
};

} // namespace umguard

#endif
