// The program and its shared libraries, as they lie in memory.

#ifndef UMGUARD_RUNTIME_SUPPORT_LOADEDBINARIES_H
#define UMGUARD_RUNTIME_SUPPORT_LOADEDBINARIES_H

#include "runtime/support/FunctionRef.h"

#include <filesystem>
#include <string_view>

#include <link.h>

namespace umguard {

class LoadedBinary {
public:
  explicit LoadedBinary(const dl_phdr_info &Info) : Info(Info) {}

  std::filesystem::path path() const;
  /// Visits each function that the binary takes from another, with the address
  /// that it is bound to. Under lazy binding, that is a stub's until it is
  /// called.
  void forEachImport(FunctionRef<void(const char *, void *)> Visit) const;
  /// Whether its constant data holds `Text`.
  bool hasText(std::string_view Text) const;
  /// Whether `At` lies in its constant data or its code.
  bool hasConstantAt(const void *At) const;

private:
  const dl_phdr_info &Info;
};

/// `Visit` runs under a lock of the dynamic loader, and must not call that.
void forEachLoadedBinary(FunctionRef<void(const LoadedBinary &)> Visit);

} // namespace umguard

#endif
